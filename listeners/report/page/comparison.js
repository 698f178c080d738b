// The diff of one entry. `lines` has every version's lines: line_history.py explains its times.

const NONE = -1;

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
    // Only a step changes lines. Those of a step that was interrupted must not show at its error.
    const before = 2 * entry.index - 1;
    const after = isRewrite(entry) ? before + 1 : before;
    Object.assign(this, { unified, length: 0, lefts: 0, rights: 0, changes: [], place: NONE });
    Object.assign(this, { partners: new Map(), ranges: new Map(), moved: new Set() });
    let removed = [], added = [];
    for (let line = 0; line < since.length; line++) {
      const inOld = since[line] <= before && before < until[line];
      const inNew = since[line] <= after && after < until[line];
      if (inOld && inNew) {
        if (removed.length || added.length) {
          this.addChange(removed, added);
          removed = [];
          added = [];
        }
        if (line === entry.place) this.place = this.length;
        this.addRow(line, line);
      } else if (inOld) removed.push(line);
      else if (inNew) added.push(line);
    }
    this.addChange(removed, added);
    const sides = [this.left, this.right].map((side) =>
      this.changes.map((row) => side[row]).filter((line) => line !== NONE),
    );
    this.findMoves(...sides);
    if (entry.reflows) this.compareAsOneText(sides);
    const isInPlace = (line) => entry.reflows || this.partners.has(line);
    if (unified) this.dropRows((line) => this.moved.has(line) && isInPlace(line));
  }

  /** Remove the rows of some old lines. In one column, a line that was only indented shows once. */
  dropRows(test) {
    const { left, right, leftNumber, rightNumber, length } = this;
    Object.assign(this, { length: 0, changes: [] });
    for (let row = 0; row < length; row++) {
      if (right[row] === NONE && test(left[row])) continue;
      if (left[row] !== right[row]) this.changes.push(this.length);
      for (const each of [left, right, leftNumber, rightNumber]) each[this.length] = each[row];
      this.length++;
    }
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
    const { text, depth } = this.lines;
    const words = (line) => new Set(text[line].slice(0, 2000).match(WORD));
    const [a, b] = [removed.map(words), added.map(words)];
    const similarity = (i, j) => {
      let shared = 0;
      for (const word of a[i]) shared += b[j].has(word);
      return ((2 * shared) / (a[i].size + b[j].size || 1)) ** 2 - 0.1;
    };
    const isOneForOne = a.length === 1 && b.length === 1;
    const pairs = isOneForOne ? [[0, 0]] : align(a.length, b.length, similarity, 40000);
    let i = 0, j = 0;
    for (const [x, y] of [...pairs, [a.length, b.length]]) {
      while (i < x || j < y) this.addPair(i < x ? removed[i++] : NONE, j < y ? added[j++] : NONE);
      if (x === a.length) break;
      const [old, now] = [removed[i++], added[j++]];
      if (text[old] === text[now] && depth[old] === depth[now]) {
        // An op was replaced by one that prints the same.
        if (this.place === NONE) this.place = this.length;
        this.addRow(now, now);
      } else {
        this.partners.set(old, [old, now]).set(now, [old, now]);
        this.addPair(old, now);
      }
    }
  }

  addPair(left, right) {
    if (!this.unified || left === NONE || right === NONE) return this.addRow(left, right);
    this.addRow(left, NONE);
    this.addRow(NONE, right);
  }

  /** A line has moved if the same text was removed and added, at any depth and in any field. */
  findMoves(removed, added) {
    const content = (line) => this.lines.text[line].replace(/^\w+: /, "");
    const sources = Map.groupBy(removed.toReversed(), content);
    for (const line of added) {
      const source = sources.get(content(line))?.pop();
      if (source !== undefined) this.moved.add(source).add(line);
    }
  }

  /** Where line breaks are only layout, a subtree that moves may be wrapped and bracketed anew. */
  compareAsOneText(sides) {
    const { text } = this.lines;
    const texts = sides.map((side) => side.map((line) => text[line]).join(" "));
    const bare = (each) => ` ${each.replace(/[()[\]\s]+/g, " ").trim()} `;
    changedRanges(...texts, 4000000).forEach((ranges, side) => {
      const other = bare(texts[1 - side]);
      let offset = 0;
      for (const line of sides[side]) {
        const { length } = text[line];
        const own = ranges
          .map(([start, end]) => [Math.max(0, start - offset), Math.min(length, end - offset)])
          .filter(([start, end]) => start < end);
        const words = bare(text[line]);
        const onlyBrackets = own.every((range) => !bare(text[line].slice(...range)).trim());
        const isDistinctive = onlyBrackets || words.trim().includes(" ");
        if (isDistinctive && other.includes(words)) this.moved.add(line);
        this.ranges.set(line, own);
        offset += length + 1;
      }
    });
  }

  /** The ranges of a removed or added line that are not in the other version. */
  changedWords(line) {
    const pair = this.partners.get(line);
    if (pair && !this.ranges.has(line)) {
      const found = changedRanges(...pair.map((each) => this.lines.text[each]), 250000);
      pair.forEach((each, side) => this.ranges.set(each, found[side]));
    }
    return this.moved.has(line) ? [] : (this.ranges.get(line) ?? []);
  }

  /** The row to bring into view: a match of the search, the first real change, or the place. */
  focus(query) {
    const linesOf = (row) => [this.left[row], this.right[row]].filter((line) => line !== NONE);
    const first = (rows, test) => rows.find((row) => linesOf(row).some(test));
    const isHit = (line) => query.hits(this.lines.text[line]).length;
    const { changes, place } = this;
    if (!changes.length) {
      if (place !== NONE) return place;
      return (query.any && first([...Array(this.length).keys()], isHit)) ?? 0;
    }
    const isNew = (line) => !this.moved.has(line);
    return first(changes, isHit) ?? first(changes, isNew) ?? changes[0];
  }
}
