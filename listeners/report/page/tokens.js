// Syntax highlighting for a line of MLIR or of a tree, and word-level diffs.

const MAX_LINE_LENGTH = 2000;
const TOKENS = Object.entries({
  comment: /\/\/.*/,
  string: /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?/,
  value: /[%^][\w$.#-]+/,
  symbol: /[@#][\w$.]+/,
  type: /![\w$.]+|(?!0x)(?:[\d?]+x)+[a-z]\w*|(?:[su]?i\d+|b?f\d+|index|memref|tensor|vector)\b(?![.\w])/,
  numeral: /-?(?:0x[\da-fA-F]+|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)/,
  operation: /[A-Za-z_]\w*(?:\.[\w$]+)+|[A-Z]\w*|(?:module|return|call)\b/,
  "": /\w+|\s+|[^]/,
});
const TOKEN = new RegExp(TOKENS.map(([, pattern]) => `(${pattern.source})`).join("|"), "gu");

function tokenize(text) {
  const tokens = Array.from(text.slice(0, MAX_LINE_LENGTH).matchAll(TOKEN), (match) => ({
    text: match[0],
    kind: TOKENS[match.indexOf(match[0], 1) - 1][0],
  }));
  const rest = text.length - MAX_LINE_LENGTH;
  if (rest > 0) tokens.push({ text: ` … ${counted(rest, "more character")}`, kind: "comment" });
  return tokens;
}

/** The increasing pairs [i, j] with the greatest total score, or none if n * m is too large. */
function align(n, m, score) {
  if (n * m > 40000) return [];
  const best = Array.from({ length: n + 1 }, () => new Float64Array(m + 1));
  for (let i = n - 1; i >= 0; i--) {
    for (let j = m - 1; j >= 0; j--) {
      best[i][j] = Math.max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + score(i, j));
    }
  }
  const pairs = [];
  for (let i = 0, j = 0; i < n && j < m; ) {
    if (best[i][j] === best[i + 1][j]) i++;
    else if (best[i][j] === best[i][j + 1]) j++;
    else pairs.push([i++, j++]);
  }
  return pairs;
}

/** The tokens of two versions of a line. Those that they do not share are marked `changed`. */
function compareWords(oldText, newText) {
  const [a, b] = [tokenize(oldText), tokenize(newText)];
  for (const token of [...a, ...b]) token.changed = true;
  const score = (i, j) => (a[i].text !== b[j].text ? 0 : a[i].text.trim() ? 4 : 1);
  for (const [i, j] of align(a.length, b.length, score)) a[i].changed = b[j].changed = false;
  return [a, b];
}

function paint({ text, kind, changed }) {
  return kind || changed ? make("span", changed ? `${kind} changed` : kind, text) : text;
}
