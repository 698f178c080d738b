// Drawing one line: syntax colours, changed words and search matches. A range is [start, end].

const MAX_COLOURED = 20000;
const TOKENS = Object.entries({
  comment: /\/\/.*/,
  string: /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?/,
  value: /[%^][\w$.#-]+|λ[\p{L}\w]+/u,
  symbol: /[@#][\w$.]+/,
  type: /![\w$.]+|(?!0x)(?:[\d?]+x)+[a-z]\w*|(?:[su]?i\d+|b?f\d+|index|memref|tensor|vector)\b(?![.\w])/,
  numeral: /-?(?:0x[\da-fA-F]+|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)/,
  operation: /[A-Za-z_]\w*(?:\.[\w$]+)+|[A-Z]\w*|(?:module|return|call)\b/,
  "": /\w+|\s+|[^]/,
});
const TOKEN = new RegExp(TOKENS.map(([, pattern]) => `(${pattern.source})`).join("|"), "gu");

/** The syntax class of each character before `end`. */
function colours(text, end) {
  const kinds = new Array(Math.min(end, MAX_COLOURED));
  for (const match of text.slice(0, kinds.length).matchAll(TOKEN)) {
    const kind = TOKENS[match.indexOf(match[0], 1) - 1][0];
    kinds.fill(kind, match.index, match.index + match[0].length);
  }
  return kinds;
}

/** The parts of a line to show. A long one keeps its ends, and the edges of the `wanted` ranges. */
function excerpts(text, wanted, limit) {
  if (text.length <= limit) return [[0, text.length]];
  const edges = wanted.flat().map((edge) => [edge - 30, edge + 30]);
  const ends = [[0, wanted.length ? 50 : limit - 50], [text.length - 50, text.length]];
  const kept = [];
  for (const [start, end] of [...ends, ...edges].sort((a, b) => a[0] - b[0])) {
    const last = kept.at(-1);
    if (last && start <= last[1] + 20) last[1] = Math.max(last[1], end);
    else kept.push([Math.max(0, start), end]);
  }
  return kept.map((range) => range.map((at) => characterStart(text, Math.min(at, text.length))));
}

/** Call `draw(value, start, end)` for each run of positions that have the same `valueAt`. */
function mapRuns(start, end, valueAt, draw) {
  const drawn = [];
  for (let from = start, to = start; from < end; from = to) {
    const value = valueAt(from);
    while (to < end && valueAt(to) === value) to++;
    drawn.push(draw(value, from, to));
  }
  return drawn;
}

/** The nodes of a line, of which about `limit` characters are shown. */
function paint(text, changes, hits, limit) {
  const parts = excerpts(text, [...changes.slice(0, 20), ...hits.slice(0, 5)], limit);
  const kinds = colours(text, text.length);
  const inside = (ranges, at) => ranges.some(([start, end]) => start <= at && at < end);
  const classAt = (at) => `${kinds[at] ?? ""}${inside(changes, at) ? " changed" : ""}`.trim();
  const span = (name, from, to) =>
    name ? make("span", name, text.slice(from, to)) : text.slice(from, to);
  const run = (isHit, from, to) => {
    const spans = mapRuns(from, to, classAt, span);
    return isHit ? make("mark", "", ...spans) : spans;
  };
  return parts.flatMap(([start, end], index) => {
    const hidden = index ? start - parts[index - 1][1] : 0;
    const gap = hidden ? [make("span", "gap", ` … ${counted(hidden, "character")} … `)] : [];
    return [...gap, ...mapRuns(start, end, (at) => inside(hits, at), run).flat()];
  });
}
