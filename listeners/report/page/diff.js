// The diff of one entry. `lines` has every version's lines: line_history.py explains its times.

const NONE = -1;
const CONTEXT = 6;
const UNFOLD = 40;
const MAX_DEPTH = 60;

/** The two versions of the program, as rows of a left and a right line with their numbers. */
class Comparison {
  constructor(lines) {
    this.lines = lines;
    for (const column of ["left", "right", "leftNumber", "rightNumber"]) {
      this[column] = new Int32Array(lines.text.length);
    }
  }

  /** Compare the versions on either side of an entry. `changes` lists the rows that differ. */
  load(entry, unified) {
    const { since, until } = this.lines;
    const now = 2 * entry;
    Object.assign(this, { unified, length: 0, lefts: 0, rights: 0, changes: [] });
    this.partners = new Map();
    let removed = [], added = [];
    for (let line = 0; line < since.length; line++) {
      if (since[line] > now || until[line] < now || since[line] === until[line]) continue;
      if (until[line] === now) removed.push(line);
      else if (since[line] === now) added.push(line);
      else {
        if (removed.length || added.length) {
          this.addChange(removed, added);
          removed = [];
          added = [];
        }
        this.addRow(line, line);
      }
    }
    this.addChange(removed, added);
  }

  addRow(left, right) {
    const row = this.length++;
    this.left[row] = left;
    this.right[row] = right;
    this.leftNumber[row] = left === NONE ? 0 : ++this.lefts;
    this.rightNumber[row] = right === NONE ? 0 : ++this.rights;
    if (left !== right) this.changes.push(row);
  }

  /** Add the rows of one hunk, with similar lines side by side. */
  addChange(removed, added) {
    const { text } = this.lines;
    const words = (line) => new Set(text[line].slice(0, MAX_LINE_LENGTH).match(/[\w%.]+|\S/g));
    const [a, b] = [removed.map(words), added.map(words)];
    const similarity = (i, j) => {
      let shared = 0;
      for (const word of a[i]) shared += b[j].has(word);
      return ((2 * shared) / (a[i].size + b[j].size || 1)) ** 2 - 0.1;
    };
    let i = 0, j = 0;
    for (const [x, y] of [...align(a.length, b.length, similarity), [a.length, b.length]]) {
      while (i < x || j < y) this.addPair(i < x ? removed[i++] : NONE, j < y ? added[j++] : NONE);
      if (x === a.length) break;
      this.partners.set(removed[i], added[j]).set(added[j], removed[i]);
      this.addPair(removed[i++], added[j++]);
    }
  }

  addPair(left, right) {
    if (!this.unified || left === NONE || right === NONE) return this.addRow(left, right);
    this.addRow(left, NONE);
    this.addRow(NONE, right);
  }
}

/** Shows a comparison, with the lines far from any change folded away. */
class DiffView {
  constructor(lines) {
    this.lines = lines;
    this.comparison = new Comparison(lines);
    this.rows = new Rows(byId("diff"), 21, (index) => this.makeRow(index));
  }

  show(entry, { whole, narrow }) {
    const { comparison, rows } = this;
    comparison.load(entry, narrow);
    const { changes, length } = comparison;
    this.single = narrow || !changes.length;
    byId("sides").classList.toggle("single", this.single);
    // Each item is a row's index or a fold. Without items, every row is shown.
    this.items = whole || !changes.length ? null : this.folded();
    this.gutter = String(length).length + 5;
    rows.view.style.setProperty("--gutter", `${this.gutter}ch`);
    rows.resize(this.items?.length ?? length);
    this.widest = 0;
    rows.scroller.scrollTo(0, this.items ? 0 : ((changes[0] ?? 0) - CONTEXT) * rows.height);
    this.draw();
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
    this.draw();
  }

  draw() {
    this.rows.spacer.style.width = "";
    this.rows.draw();
  }

  makeRow(index) {
    const row = this.items ? this.items[index] : index;
    if (typeof row !== "number") return this.makeFold(row, index);
    const { left, right, leftNumber, rightNumber } = this.comparison;
    const same = left[row] === right[row];
    const before = () => this.makeSide(left[row], leftNumber[row], same ? "" : "removed");
    const after = () => this.makeSide(right[row], rightNumber[row], same ? "" : "added");
    if (!this.single) return make("div", "row", before(), after());
    return make("div", "row", right[row] === NONE ? before() : after());
  }

  makeSide(line, number, change) {
    if (line === NONE) return make("div", "side blank");
    const { text, depth } = this.lines;
    const partner = this.comparison.partners.get(line);
    const tokens =
      partner === undefined ? tokenize(text[line])
      : change === "removed" ? compareWords(text[line], text[partner])[0]
      : compareWords(text[partner], text[line])[1];
    const indent = "  ".repeat(Math.min(depth[line], MAX_DEPTH));
    const code = make("code", "", indent, ...tokens.map(paint));
    this.fitWidth(code.textContent.length);
    const side = make("div", `side ${change}`, code);
    side.dataset.number = number;
    side.dataset.sign = { removed: "−", added: "+" }[change] ?? " ";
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
