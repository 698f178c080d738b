// Reads the data, and connects the views to the keyboard and the URL.

async function readData() {
  const packed = atob(byId("data").textContent);
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = packed.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const data = await new Response(stream).json();
  const counts = { input: 0, step: 0, error: 0 };
  data.entries = data.entries.map(([kind, name, path, detail]) => {
    const number = ++counts[kind];
    return { kind, name, path: data.paths[path], detail, number, fragment: `#${kind}-${number}` };
  });
  return { ...data, counts };
}

const data = await readData();
const { entries, counts } = data;
const list = new StepList(data);
const diff = new DiffView(data.lines);
const narrow = matchMedia("(max-width: 860px)");
const fired = new Set(entries.filter(isRewrite).map((entry) => entry.name));
let addressTimer;

function show(index) {
  const entry = entries[index];
  if (!entry) return;
  list.select(index);
  const failed = entry.kind === "error";
  byId("heading").textContent = isRewrite(entry) ? `Step ${entry.number}: ${entry.name}` : entry.name;
  byId("where").textContent = [entry.path, !failed && entry.detail].filter(Boolean).join(" · ");
  byId("message").textContent = failed ? entry.detail : "";
  byId("message").hidden = !failed;
  enableButtons();
  diff.show(index, { whole: byId("whole").checked, narrow: narrow.matches });
  if (isRewrite(entry) && !diff.comparison.changes.length) {
    byId("heading").append(make("small", "", " changed no text"));
  }
}

function enableButtons() {
  byId("previous").disabled = list.previous === undefined;
  byId("next").disabled = list.next === undefined;
}

function go(index) {
  if (index === undefined) return;
  show(index);
  // Browsers limit how often the URL may change, and a held key repeats faster than that.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", entries[index].fragment), 100);
}

function filter() {
  list.filter(byId("search").value, byId("rule").value);
  enableButtons();
  go(list.found.includes(list.current) ? list.current : list.found[0]);
}

function showRules(shown) {
  byId("steps-view").hidden = shown;
  byId("rules-view").hidden = !shown;
  byId("show-steps").setAttribute("aria-pressed", !shown);
  byId("show-rules").setAttribute("aria-pressed", shown);
}

function followAddress() {
  clearTimeout(addressTimer);
  showRules(false);
  const named = entries.findIndex((entry) => entry.fragment === location.hash);
  show(named >= 0 ? named : Math.max(0, entries.findIndex((entry) => entry.kind !== "input")));
}

const KEYS = {
  ArrowRight: () => go(list.next),
  ArrowLeft: () => go(list.previous),
  j: () => go(list.next),
  k: () => go(list.previous),
  Home: () => go(list.found[0]),
  End: () => go(list.found.at(-1)),
  "/": () => byId("search").select(),
  w: () => byId("whole").click(),
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("#search, #rule")) {
    if (event.key === "Escape" || (event.key === "Enter" && event.target.id === "search")) {
      event.target.blur();
    }
  } else if (event.key === "r") {
    showRules(byId("rules-view").hidden);
  } else if (Object.hasOwn(KEYS, event.key) && byId("rules-view").hidden) {
    event.preventDefault();
    KEYS[event.key]();
  }
});
addEventListener("hashchange", followAddress);
narrow.onchange = byId("whole").onchange = () => show(list.current);
byId("search").oninput = byId("rule").onchange = filter;
byId("previous").onclick = KEYS.k;
byId("next").onclick = KEYS.j;
byId("failed").onclick = () => showRules(false);
byId("show-steps").onclick = () => showRules(false);
byId("show-rules").onclick = () => showRules(true);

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
list.filter("", "");
followAddress();
document.body.dataset.ready = "";
