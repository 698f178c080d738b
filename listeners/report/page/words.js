// Comparing and searching text by words. A range is [start, end].

const WORD_CHARACTER = /[\p{L}\p{N}_%^@#$.]/u;
const WORD = new RegExp(`${WORD_CHARACTER.source}{1,40}|\\S`, "gu");

/** `at`, or the position before it if that would split a surrogate pair. */
const characterStart = (text, at) => at - ((text.charCodeAt(at) & 0xfc00) === 0xdc00);

/** The increasing pairs [i, j] with the greatest total score, or none if n * m is over `limit`. */
function align(n, m, score, limit) {
  if (n * m > limit) return [];
  const best = Array.from({ length: n + 1 }, () => new Float32Array(m + 1));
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

/** The lengths of the common prefix and suffix. They split a word only if it is very long. */
function commonEnds(a, b) {
  const shortest = Math.min(a.length, b.length);
  const toBoundary = (length, characterAt) => {
    for (let n = length; n > length - 24; n--) {
      if (!n || !WORD_CHARACTER.test(characterAt(n))) return n;
    }
    return length;
  };
  let start = 0, end = 0;
  while (start < shortest && a[start] === b[start]) start++;
  start = characterStart(a, toBoundary(start, (n) => a[n - 1]));
  while (start + end < shortest && a.at(-1 - end) === b.at(-1 - end)) end++;
  end = toBoundary(end, (n) => a.at(-n));
  return [start, end - (characterStart(a, a.length - end) < a.length - end)];
}

/** For each of two texts, the ranges of the words that the other does not have. */
function changedRanges(a, b, limit) {
  const [start, end] = commonEnds(a, b);
  if (Math.max(a.length, b.length) - start - end > 100000) {
    return [a, b].map((text) => [[start, text.length - end]]);
  }
  const [x, y] = [a, b].map((text) => [...text.slice(start, text.length - end).matchAll(WORD)]);
  const score = (i, j) => (x[i][0] === y[j][0] ? x[i][0].length : 0);
  for (const [i, j] of align(x.length, y.length, score, limit)) x[i].shared = y[j].shared = true;
  return [x, y].map((words) => {
    const ranges = [];
    words.forEach((word, index) => {
      const [from, to] = [start + word.index, start + word.index + word[0].length];
      if (word.shared) return;
      if (index && !words[index - 1].shared) ranges.at(-1)[1] = to;
      else ranges.push([from, to]);
    });
    // An empty range shows where the other text has an insertion.
    return ranges.length ? ranges : [[start, start]];
  });
}

/** The words of a search. Case is ignored. */
class Query {
  constructor(text) {
    const words = text.split(/\s+/).filter(Boolean).sort((a, b) => b.length - a.length);
    const sources = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
    this.words = sources.map((source) => new RegExp(source, "iu"));
    this.any = words.length ? new RegExp(sources.join("|"), "giu") : null;
  }

  /** The ranges of the first matches of any word. */
  hits(text) {
    const ranges = [];
    for (const match of this.any ? text.matchAll(this.any) : []) {
      if (ranges.push([match.index, match.index + match[0].length]) === 100) break;
    }
    return ranges;
  }

  /** Plain text as nodes, with its matches marked. */
  highlight(text) {
    let reached = 0;
    const nodes = this.hits(text).flatMap(([start, end]) => [
      text.slice(reached, start),
      make("mark", "", text.slice(start, (reached = end))),
    ]);
    return [...nodes, text.slice(reached)];
  }
}
