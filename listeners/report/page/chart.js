// The rules' statistics, as a table with a bar for each.

function drawChart(rules, withSteps, choose) {
  const timed = rules.some((rule) => "seconds" in rule);
  const most = rules.reduce((n, rule) => Math.max(n, rule.attempts, rule.kept), 1);
  const titles = ["Rule", "", "Kept", "Matches", "Attempts", ...(timed ? ["Time"] : [])];
  byId("chart").append(make("tr", "", ...titles.map((title) => make("th", "", title))));
  for (const { name, kept, matches, attempts, seconds } of rules) {
    const bar = make("div", "bar");
    const parts = { kept, matches: matches - kept, attempts: attempts - matches };
    for (const [part, size] of Object.entries(parts)) {
      if (size > 0) bar.appendChild(make("i", part)).style.width = `${(100 * size) / most}%`;
    }
    const link = Object.assign(make("button", "", name), { onclick: () => choose(name) });
    // A pass such as cse makes edits, but is never attempted.
    const tries = kept && !attempts ? ["–", "–"] : [matches, attempts].map(numeral);
    const cells = [withSteps.has(name) ? link : name, bar, numeral(kept), ...tries];
    if (timed) cells.push(`${(1000 * seconds).toFixed(1)}\u00a0ms`);
    const row = make("tr", kept || matches ? "" : "idle", ...cells.map((cell) => make("td", "", cell)));
    byId("chart").append(row);
  }
}
