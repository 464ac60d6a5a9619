// Drawing a derivation: rules as [source, target, children], with children before parents.
// Users' text enters a page only as text nodes.
"use strict";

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

function fold(text) {
  return text.normalize("NFKC").toLowerCase();
}
