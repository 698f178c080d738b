// The list of entries: grouped, searched and filtered.

const isRewrite = (entry) => entry.kind === "step";

class StepList {
  constructor({ entries, lines }, link) {
    Object.assign(this, { entries, lines, link, current: 0, closed: new Set() });
    for (const entry of entries) entry.added = entry.removed = 0;
    lines.text.forEach((_, line) => {
      if (lines.since[line] === lines.until[line]) return;
      const [adder, remover] = this.entriesOf(line);
      if (adder) adder.added++;
      if (remover) remover.removed++;
    });
    // Consecutive steps with the same path form a group. Its id is its first entry's index.
    entries.forEach((entry, index) => {
      const previous = entries[index - 1];
      const joins = previous && isRewrite(previous) && previous.path === entry.path;
      entry.group = !isRewrite(entry) ? null : joins ? previous.group : index;
    });
    this.rows = new Rows(byId("steps"), 28, (index) => this.makeRow(this.items[index]));
  }

  /** The entry that added a line and the one that removed it. Either may be undefined. */
  entriesOf(line) {
    const at = (time) => [this.entries[time / 2]].find((entry) => entry && isRewrite(entry));
    return [at(this.lines.since[line]), at(this.lines.until[line])];
  }

  /** List only the steps of `rule`, if given, that have every word of `text`. */
  filter(text, rule) {
    this.query = new Query(text);
    const search = (candidates, entriesOf) =>
      this.query.words.reduce((found, word) => {
        const inLines = new Set();
        this.lines.text.forEach((each, line) => {
          if (word.test(each)) entriesOf(line).forEach((entry) => inLines.add(entry));
        });
        // A path may list rules, as in `greedy([a, b])`, but a rule's name means that rule's steps.
        const isName = this.entries.some((entry) => word.test(entry.name));
        const texts = ({ name, path, detail }) => (isName ? [name, detail] : [name, detail, path]);
        return found.filter((it) => inLines.has(it) || texts(it).some((each) => word.test(each)));
      }, candidates);
    const candidates = this.entries.filter((it) => !rule || (isRewrite(it) && it.name === rule));
    let found = search(candidates, (line) => this.entriesOf(line));
    if (!found.length) {
      // The words may be in lines that no step changed, which are shown with the input.
      const inputs = candidates.filter((entry) => entry.kind === "input");
      found = search(inputs, (line) => [this.entries[(this.lines.since[line] + 1) / 2]]);
    }
    this.found = found.map((entry) => entry.index);
    const steps = found.filter(isRewrite).length;
    byId("count").textContent = counted(steps, "step");
    this.layOut();
  }

  layOut() {
    this.items = [];
    let heading = null;
    for (const index of this.found) {
      const { group } = this.entries[index];
      if (group !== null) {
        if (heading?.group !== group) this.items.push((heading = { group, size: 0 }));
        heading.size++;
      }
      if (!this.closed.has(group)) this.items.push(index);
    }
    this.rows.resize(this.items.length);
    this.rows.draw();
  }

  select(index) {
    this.current = index;
    if (this.closed.delete(this.entries[index].group)) this.layOut();
    const row = this.items.indexOf(index);
    if (row >= 0) [Math.max(0, row - 1), row].forEach((each) => this.rows.reveal(each));
    this.rows.draw();
  }

  get next() {
    return this.found.find((index) => index > this.current);
  }

  get previous() {
    return this.found.findLast((index) => index < this.current);
  }

  makeRow(item) {
    if (typeof item !== "number") return this.makeHeading(item);
    const entry = this.entries[item];
    const number = make("span", "number", isRewrite(entry) ? entry.number : "");
    const name = make("span", "name", ...this.query.highlight(entry.name));
    const row = make("a", `step ${entry.kind}`, number, name);
    if (entry.added) row.append(make("span", "plus", `+${entry.added}`));
    if (entry.removed) row.append(make("span", "minus", `−${entry.removed}`));
    if (item === this.current) row.setAttribute("aria-current", "step");
    return Object.assign(row, { href: this.link(entry), title: entry.name, tabIndex: -1 });
  }

  makeHeading({ group, size }) {
    const title = this.entries[group].path || "Rewrites";
    const count = make("span", "number", numeral(size));
    const row = make("div", "group", make("span", "name", ...this.query.highlight(title)), count);
    row.setAttribute("aria-expanded", !this.closed.has(group));
    row.onclick = () => {
      if (!this.closed.delete(group)) this.closed.add(group);
      this.layOut();
    };
    return Object.assign(row, { title });
  }
}
