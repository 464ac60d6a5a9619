// The sentences of two systems, sorted by their difference, with the words that differ marked.

const data = JSON.parse(document.getElementById("data").textContent);
const [metric, first, second, search, order, only, shown, sentences, more] =
  "metric first second search order only shown sentences more".split(" ").map((id) => document.getElementById(id));
const AT_ONCE = 40, MOST_CELLS = 4e6, MOST_FEATURES = 8;
let waiting = [];

// A character of a script without spaces counts as a word.
function split(text) {
  return text.match(/(?:(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}])[\p{L}\p{N}\p{M}])+|\s+|.\p{M}*/gsu) ?? [];
}

// For each of two texts, whether each word is outside their longest common subsequence.
function differences(ours, theirs) {
  const found = [ours, theirs].map((words) => words.map((word) => /\S/.test(word))), width = theirs.length + 1;
  if (ours.length * width > MOST_CELLS) return found.map((own) => own.fill(false));
  const shared = new Uint16Array((ours.length + 1) * width), same = (i, j) => found[0][i] && ours[i] === theirs[j];
  for (let i = ours.length; i--; )
    for (let j = theirs.length, at = i * width + j - 1; j--; at--)
      shared[at] = same(i, j) ? shared[at + width + 1] + 1 : Math.max(shared[at + width], shared[at + 1]);
  for (let i = 0, j = 0; i < ours.length && j < theirs.length; )
    if (same(i, j)) found[0][i++] = found[1][j++] = false;
    else shared[(i + 1) * width + j] >= shared[i * width + j + 1] ? i++ : j++;
  return found;
}

function signed(value, digits) {
  return `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(digits)}`;
}

// What each feature adds to a system's score for its own translation, against the other's.
function explain(parent, line, pair) {
  const [ours, theirs] = pair.map((at) => line.why[at][0]);
  const lead = (side, name) => (data.reasons[pair[side]].weights[name] ?? 0) * ((ours[name] ?? 0) - (theirs[name] ?? 0)) * (side ? -1 : 1);
  const size = (name) => Math.abs(lead(0, name)) + Math.abs(lead(1, name));
  const names = Object.keys({ ...ours, ...theirs }).filter(size).sort((a, b) => size(b) - size(a));
  const table = add(add(parent, "div", { class: "wide" }), "table", { class: "numbers features" });
  const row = (tag, cells) => cells.reduce((own, text) => add(own, tag, {}, text).parentNode, add(table, "tr"));
  const leads = (own) => [0, 1].map((side) => signed(own.reduce((sum, name) => sum + lead(side, name), 0), 3));
  const systems = pair.map((at) => data.systems[at]);
  row("th", ["Feature", ...systems, ...systems.map((name) => `Lead for ${name}`)]);
  for (const name of names.slice(0, MOST_FEATURES))
    row("td", [name, ...[ours, theirs].map((own) => (own[name] ?? 0).toFixed(2)), ...leads([name])]);
  if (names.length > MOST_FEATURES) row("td", ["The others", "", "", ...leads(names.slice(MOST_FEATURES))]);
  row("td", ["In all", "", "", ...leads(names)]);
  const shared = data.reasons[pair[0]].training === data.reasons[pair[1]].training;
  add(parent, "p", { class: "note" }, "A lead is what a feature adds to a system's score for its own translation, against the other's. " +
    (shared ? "If it is below 0 in all, that system's search missed the other translation." : "Each system's values come from its own models, so the leads are only a guide."));
  for (const at of pair) {
    const own = add(parent, "div", { class: "derivation" });
    add(own, "div", { class: "note" }, data.systems[at]);
    draw(add(own, "div"), line.why[at][1]);
  }
}

function show(line) {
  const pair = [second.selectedIndex, first.selectedIndex], [digits] = data.metrics[metric.selectedIndex];
  const scores = pair.map((at) => line.scores[metric.selectedIndex][at]), article = add(sentences, "article", { id: `line${line.number}` });
  const heading = [`Line ${line.number}`, ...line.labels.filter(Boolean), `${metric.value} ${signed(scores[0] - scores[1], digits)}`];
  add(article, "div", { class: "whole real" }, heading.join(" · "));
  const entry = (title, lang, text) => add(add(article, "div", { class: "note" }, title).parentNode, "div", { lang, dir: "auto" }, text);
  if (line.source) entry("Source", sentences.dataset.src, line.source);
  for (const text of line.references) entry("Reference", sentences.dataset.trg, text);
  const words = pair.map((at) => split(line.texts[at])), right = new Set(line.references.flatMap(split));
  differences(...words).forEach((differs, side) => {
    const cell = entry(`${data.systems[pair[side]]}: ${scores[side].toFixed(digits)}`, sentences.dataset.trg, "");
    words[side].forEach((word, at) => (differs[at] ? add(cell, "mark", right.has(word) ? { class: "right" } : {}, word) : cell.append(word)));
    for (const fault of line.faults[pair[side]]) add(cell, "div", { class: "note fault", lang: "en" }, data.faults[fault]);
  });
  if (!pair.every((at) => line.why[at])) return;
  const why = add(article, "details", { class: "whole" });
  add(why, "summary", {}, "Why");
  why.addEventListener("toggle", () => explain(why, line, pair), { once: true });
}

function showMore() {
  waiting.splice(0, AT_ONCE).forEach(show);
  more.hidden = !waiting.length;
}

function update() {
  const [a, b, at] = [first.selectedIndex, second.selectedIndex, metric.selectedIndex];
  document.querySelectorAll(".of-metric").forEach((section, own) => (section.hidden = own !== at));
  document.querySelectorAll(".of-system").forEach((part, own) => (part.style.display = a * b || own + 1 !== a + b ? "none" : ""));
  // Tokens and text differ in their spaces.
  const plain = (text) => fold(text).replace(/\s+/g, ""), wanted = plain(search.value);
  const isKept = (line) => ({ all: true, differing: a === b || line.texts[a] !== line.texts[b] })[only.value] ?? [a, b].some((own) => line.faults[own].includes(only.value));
  const has = (line) => [line.source, ...line.references, ...line.labels, line.texts[a], line.texts[b]].some((text) => plain(text).includes(wanted));
  const gain = (line) => (line.scores[at][b] - line.scores[at][a]) * (data.metrics[at][1] ? 1 : -1) * [1, -1, 0][order.selectedIndex];
  waiting = data.lines.filter((line) => isKept(line) && has(line)).sort((one, other) => gain(other) - gain(one));
  shown.textContent = `${waiting.length} of ${data.lines.length} lines`;
  sentences.replaceChildren();
  showMore();
}

for (const control of [metric, first, second, search, order, only]) control.addEventListener("input", update);
more.onclick = showMore;
for (const button of document.querySelectorAll(".ngram"))
  button.onclick = () => {
    search.value = button.textContent;
    update();
    search.scrollIntoView({ block: "center" });
  };
update();
