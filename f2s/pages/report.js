// Searching the sentences, and drawing their derivations.

// For each test set, system and line: the rules.
const derivations = JSON.parse(document.getElementById("derivations").textContent);
const [search, differing, shown] = ["search", "differing", "shown"].map((id) => document.getElementById(id));

const lines = [...document.querySelectorAll(".sentences tbody")].flatMap((body, set) =>
  [...body.rows].map((row, number) => {
    const texts = [...row.querySelectorAll("td")].map((cell) => cell.textContent);
    return { row, set, number, text: fold(texts.join("\n")), differs: new Set(texts.slice(2)).size > 1 };
  }),
);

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
