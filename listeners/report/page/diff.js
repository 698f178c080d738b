// Drawing the diff of one entry.

const CONTEXT = 6;
const UNFOLD = 40;
const MAX_DEPTH = 60;
const MAX_NARROW_DEPTH = 20;
const SIGNS = { removed: "−", added: "+", moved: "↕", place: "›" };

/** Shows a comparison, with the lines far from any change folded away. */
class DiffView {
  constructor(lines) {
    this.lines = lines;
    this.comparison = new Comparison(lines);
    this.rows = new Rows(byId("diff"), 21, (index) => this.makeRow(index));
  }

  show(entry, options) {
    const { comparison, rows } = this;
    const { whole, narrow, query } = (this.options = options);
    comparison.load(entry, narrow);
    const { changes, length, moved } = comparison;
    this.single = narrow || !changes.length;
    byId("sides").classList.toggle("single", this.single);
    byId("moved").hidden = !moved.size;
    // Each item is a row's index or a fold. Without items, every row is shown.
    this.items = whole || !changes.length ? null : this.folded();
    this.gutter = String(length).length + (narrow ? 4 : 5);
    rows.view.style.setProperty("--gutter", `${this.gutter}ch`);
    rows.wraps = narrow;
    rows.resize(this.items?.length ?? length);
    this.widest = 0;
    rows.spacer.style.width = "";
    this.scrollTo(comparison.focus(query));
  }

  /** Bring a row into view, and then its first match or changed word. */
  scrollTo(row) {
    const { scroller, view, height } = this.rows;
    const index = this.items ? this.items.indexOf(row) : row;
    const drawn = () => view.querySelector(`[data-row="${row}"]`);
    const bottom = scroller.getBoundingClientRect().bottom - 2 * height;
    for (const top of [0, index - CONTEXT, index - 1, index]) {
      scroller.scrollTo(0, top * height);
      this.rows.draw();
      if (drawn()?.getBoundingClientRect().bottom <= bottom) break;
    }
    const selectors = ["mark", ".side:not(.moved) .changed", ".side:not(.moved) .text", ".text"];
    const target = selectors.map((each) => drawn()?.querySelector(each)).find(Boolean);
    if (!target) return;
    const { left, right } = target.getBoundingClientRect();
    const box = target.closest("code").getBoundingClientRect();
    if (Math.min(right, left + box.width / 3) > box.right) {
      scroller.scrollLeft = left - box.left - box.width / 3;
      this.rows.draw();
    }
  }

  folded() {
    const { changes, length } = this.comparison;
    const items = [];
    let next = 0;
    const showUpTo = (end) => {
      while (next < Math.min(end, length)) items.push(next++);
    };
    const foldUpTo = (end) => {
      if (end - next <= 3) return showUpTo(end);
      items.push({ start: next, end });
      next = end;
    };
    // If the changes do not fill the window, show more context around them.
    const room = this.rows.scroller.clientHeight / this.rows.height;
    const span = changes.at(-1) - changes[0] + 1;
    const context = Math.max(CONTEXT, Math.floor((room - span) / 2) - 1);
    for (const row of changes) {
      foldUpTo(row - context);
      showUpTo(row + context + 1);
    }
    foldUpTo(length);
    return items;
  }

  /** Expand a fold at each end that is next to visible lines. */
  unfold(index) {
    const { start, end } = this.items[index];
    const range = (from, to) => Array.from({ length: to - from }, (_, offset) => from + offset);
    const from = start === 0 ? start : start + UNFOLD;
    const to = end === this.comparison.length ? end : end - UNFOLD;
    const rest = { start: from, end: to };
    const items = from < to ? [...range(start, from), rest, ...range(to, end)] : range(start, end);
    this.items.splice(index, 1, ...items);
    this.rows.resize(this.items.length);
    this.rows.draw();
  }

  makeRow(index) {
    const row = this.items ? this.items[index] : index;
    if (typeof row !== "number") return this.makeFold(row, index);
    const { left, right, leftNumber, rightNumber, changes, place } = this.comparison;
    const isPlace = row === place && !changes.length;
    const same = left[row] !== right[row] ? undefined : isPlace ? "place" : "";
    const before = () => this.makeSide(left[row], leftNumber[row], same ?? "removed");
    const after = () => this.makeSide(right[row], rightNumber[row], same ?? "added");
    const sides = !this.single ? [before(), after()] : [right[row] === NONE ? before() : after()];
    const element = make("div", "row", ...sides);
    element.dataset.row = row;
    return element;
  }

  makeSide(line, number, change) {
    if (line === NONE) return make("div", "side blank");
    const { whole, narrow, query } = this.options;
    const [text, depth] = [this.lines.text[line], this.lines.depth[line]];
    const [changes, hits] = [this.comparison.changedWords(line), query.hits(text)];
    const limit = !whole && (changes.length || narrow) ? 240 : 2000;
    const indent = narrow ? Math.min(depth, MAX_NARROW_DEPTH) : 2 * Math.min(depth, MAX_DEPTH);
    const content = make("span", "text", ...paint(text, changes, hits, limit));
    const code = make("code", "", " ".repeat(indent), content);
    if (narrow) code.style.setProperty("--indent", `${indent + 2}ch`);
    else this.fitWidth(code.textContent.length);
    const isMoved = this.comparison.moved.has(line);
    const side = make("div", `side ${isMoved ? "moved" : change}`, code);
    side.dataset.number = number;
    side.dataset.sign = SIGNS[isMoved ? "moved" : change] ?? " ";
    // In one column, the arrow also tells the old copy of a moved line from the new one.
    if (isMoved && narrow) side.dataset.sign = change === "removed" ? "↱" : "↳";
    return side;
  }

  /** Both sides scroll sideways together, far enough for the longest line drawn so far. */
  fitWidth(characters) {
    this.widest = Math.max(this.widest, characters);
    const other = this.single ? "0%" : "50%";
    this.rows.spacer.style.width = `calc(${other} + ${this.widest + this.gutter + 2}ch)`;
  }

  /** A fold shows the hidden line that encloses the next row, such as a function's header. */
  makeFold({ start, end }, index) {
    const { text, depth } = this.lines;
    const { left, length } = this.comparison;
    let row = end < length ? end - 1 : -1;
    while (row >= start && depth[left[row]] >= depth[left[end]]) row--;
    const enclosing = row >= start ? text[left[row]].slice(0, 200) : "";
    const fold = make("div", "fold", make("b", "", `⋯ ${counted(end - start, "line")}`), enclosing);
    fold.onclick = () => this.unfold(index);
    return fold;
  }
}
