// Searching the sentences, and drawing their derivations. Users' text enters the page only as text nodes.
"use strict";

// For each test set, system and line: rules as [source, target, children], with children before parents.
const derivations = JSON.parse(document.getElementById("derivations").textContent);
const [search, differing, shown] = ["search", "differing", "shown"].map((id) => document.getElementById(id));
const ROW = 27, INDENT = 34, PADDING = 7;

function add(parent, name, attributes = {}, text = "") {
  const element = document.createElementNS(name === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// Draws text in a box, and returns the box's right edge.
function box(svg, kind, x, y, text) {
  const frame = add(svg, "rect", { class: kind, x, y: y + 2, height: ROW - 4, rx: 4 });
  const width = add(svg, "text", { x: x + PADDING, y: y + 18 }, text || "(nothing)").getComputedTextLength();
  frame.setAttribute("width", width + 2 * PADDING);
  return x + width + 2 * PADDING;
}

// A row for each rule, with the rules that fill its variables below it and further in.
function draw(parent, rules) {
  const svg = add(parent, "svg", { height: ROW * rules.length, role: "img", "aria-label": "Derivation" });
  let rows = 0, width = 0;
  function visit([source, target, children], x) {
    const y = ROW * rows++, middle = box(svg, "source", x, y, source);
    add(svg, "text", { x: middle + 4, y: y + 18 }, "→");
    width = Math.max(width, box(svg, "target", middle + 22, y, target));
    children.forEach((child, variable) => {
      const below = ROW * rows + ROW / 2;
      add(svg, "path", { d: `M${x + 8} ${y + ROW - 2}V${below}H${x + INDENT}` });
      add(svg, "text", { class: "variable", x: x + 13, y: below - 3 }, `x${variable}`);
      visit(rules[child], x + INDENT);
    });
  }
  const used = new Set(rules.flatMap((rule) => rule[2]));
  rules.forEach((rule, number) => used.has(number) || visit(rule, 0));
  svg.setAttribute("width", width + 1);
}

const lines = [...document.querySelectorAll(".sentences tbody")].flatMap((body, set) =>
  [...body.rows].map((row, number) => {
    const texts = [...row.querySelectorAll("td")].map((cell) => cell.textContent);
    return { row, set, number, text: fold(texts.join("\n")), differs: new Set(texts.slice(2)).size > 1 };
  }),
);

function fold(text) {
  return text.normalize("NFKC").toLowerCase();
}

function toggle(line) {
  if (line.opened) {
    line.opened.remove();
    line.opened = null;
    return;
  }
  line.opened = line.row.insertAdjacentElement("afterend", document.createElement("tr"));
  line.opened.className = "derivation";
  add(line.opened, "td");
  const cell = add(line.opened, "td", { colspan: line.row.cells.length - 1 });
  for (const [system, all] of Object.entries(derivations[line.set])) {
    add(cell, "div", { class: "note" }, system);
    draw(add(cell, "div"), all[line.number]);
  }
  history.replaceState(null, "", `#${line.row.id}`);
}

function filter() {
  const wanted = fold(search.value.trim());
  for (const line of lines) {
    line.row.hidden = !line.text.includes(wanted) || (differing.checked && !line.differs);
    if (line.opened) line.opened.hidden = line.row.hidden;
  }
  shown.textContent = `${lines.filter((line) => !line.row.hidden).length} of ${lines.length} lines`;
}

if (search) {
  search.oninput = differing.onchange = filter;
  for (const line of lines) line.row.onclick = () => getSelection().isCollapsed && toggle(line);
  for (const button of document.querySelectorAll(".word"))
    button.onclick = () => {
      search.value = button.value;
      filter();
      search.scrollIntoView();
    };
  filter();
  const linked = lines.find((line) => `#${line.row.id}` === decodeURIComponent(location.hash));
  if (linked) toggle(linked);
}
