// Reads the data, and connects the views to the keyboard and the URL.

async function readData() {
  const packed = atob(byId("data").textContent);
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = packed.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const data = await new Response(stream).json();
  const counts = { input: 0, step: 0, error: 0 };
  data.entries = data.entries.map(([kind, name, path, detail, reflows], index) => {
    const number = ++counts[kind];
    const about = { path: data.paths[path], place: data.places[index], id: `${kind}-${number}` };
    return { index, kind, name, detail, reflows, number, ...about };
  });
  return { ...data, counts };
}

const data = await readData();
const { entries, counts } = data;
const list = new StepList(data, link);
const diff = new DiffView(data.lines);
const narrow = matchMedia("(max-width: 860px)");
const fired = new Set(entries.filter(isRewrite).map((entry) => entry.name));

function show(index, notice = "") {
  const entry = entries[index];
  const isIdle = entry && !counts.step && !counts.error;
  byId("notice").textContent = notice || (isIdle ? "Nothing was rewritten." : "");
  if (!entry) return;
  const { query } = list;
  list.select(index);
  const failed = entry.kind === "error";
  const where = [!failed && entry.detail, entry.path].filter(Boolean).join(" · ");
  const number = isRewrite(entry) ? `Step ${entry.number}: ` : "";
  byId("heading").replaceChildren(number, ...query.highlight(entry.name));
  byId("where").replaceChildren(...query.highlight(where));
  byId("where").title = where;
  byId("message").replaceChildren(...query.highlight(failed ? entry.detail : ""));
  byId("message").hidden = !failed;
  byId("previous").disabled = list.previous === undefined;
  byId("next").disabled = list.next === undefined;
  diff.show(entry, { whole: byId("whole").checked, narrow: narrow.matches, query });
  if (isRewrite(entry) && !diff.comparison.changes.length) {
    byId("heading").append(make("small", "", " changed no text"));
  }
}

function go(index) {
  if (index === undefined) return;
  show(index);
  saveView();
}

function filter() {
  list.filter(byId("search").value, byId("rule").value);
  go(list.found.includes(list.current) ? list.current : (list.found[0] ?? list.current));
}

function showRules(shown) {
  byId("steps-view").hidden = shown;
  byId("rules-view").hidden = !shown;
  byId("show-steps").setAttribute("aria-pressed", !shown);
  byId("show-rules").setAttribute("aria-pressed", shown);
}

function switchView(toRules) {
  showRules(toRules);
  go(list.current);
}

/** The URL's fragment for an entry, with the rest of the view: `#step-12?rule=cse&q=addi`. */
function link(entry) {
  const options = Object.entries({
    rule: byId("rule").value,
    q: byId("search").value,
    whole: byId("whole").checked && "1",
    view: byId("steps-view").hidden && "rules",
  });
  const query = String(new URLSearchParams(options.filter(([, value]) => value)));
  return `#${entry?.id ?? ""}${query && `?${query}`}`;
}

// Browsers limit how often the URL may change, and a held key repeats faster than that.
let saveTimer, saveTimes = [];

function saveView(now = false) {
  clearTimeout(saveTimer);
  saveTimer = undefined;
  saveTimes = saveTimes.filter((time) => time > performance.now() - 10000);
  if (saveTimes.length >= 40 && !now) {
    saveTimer = setTimeout(() => saveView(true), 200);
  } else {
    saveTimes.push(performance.now());
    history.replaceState(null, "", link(entries[list.current]));
  }
}

function restoreView() {
  clearTimeout(saveTimer);
  const [, id, query] = location.hash.match(/^#?([^?]*)\??(.*)/s);
  const options = new URLSearchParams(query);
  byId("search").value = options.get("q") ?? "";
  byId("rule").value = fired.has(options.get("rule")) ? options.get("rule") : "";
  byId("whole").checked = options.has("whole");
  showRules(options.get("view") === "rules");
  list.filter(byId("search").value, byId("rule").value);
  const named = entries.findIndex((entry) => entry.id === id);
  const first = list.found.find((index) => entries[index].kind !== "input") ?? 0;
  const missing = `There is no #${id} in this report. It has ${counted(counts.step, "step")}.`;
  show(named >= 0 ? named : first, id && named < 0 ? missing : "");
}

const next = () => go(list.next);
const previous = () => go(list.previous);
const KEYS = {
  ArrowRight: next, ArrowDown: next, j: next,
  ArrowLeft: previous, ArrowUp: previous, k: previous,
  Home: () => go(list.found[0]),
  End: () => go(list.found.at(-1)),
  "/": () => byId("search").select(),
  w: () => byId("whole").click(),
};

// The keys also step when the drop-down has the focus. Space or Alt+Down opens it.
addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isVertical = key === "ArrowUp" || key === "ArrowDown";
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (isVertical && target.matches("#diff, #message")) return;
  if (target.id === "search" && !isVertical) {
    if (key === "Escape" || key === "Enter") target.blur();
  } else if (key === "r") {
    event.preventDefault();
    switchView(byId("rules-view").hidden);
  } else if (Object.hasOwn(KEYS, key) && byId("rules-view").hidden) {
    event.preventDefault();
    KEYS[key]();
  }
});
addEventListener("hashchange", restoreView);
// Before a link adds an entry to the history, the current entry must be up to date.
addEventListener("click", () => saveTimer && saveView(true), { capture: true });
narrow.onchange = () => show(list.current);
byId("whole").onchange = () => go(list.current);
byId("search").oninput = byId("rule").onchange = filter;
byId("previous").onclick = previous;
byId("next").onclick = next;
byId("show-steps").onclick = () => switchView(false);
byId("show-rules").onclick = () => switchView(true);

document.title = `${data.title} · Stratagem`;
byId("title").textContent = data.title;
byId("summary").textContent = `${counted(counts.step, "step")} by ${counted(fired.size, "rule")}`;
byId("failed").hidden = !counts.error;
byId("heading").textContent = "Nothing was rewritten";
for (const name of [...fired].sort()) byId("rule").add(new Option(name, name));
drawChart(data.rules, fired, (name) => {
  byId("rule").value = name;
  showRules(false);
  filter();
});
restoreView();
document.body.dataset.ready = "";
