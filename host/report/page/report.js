"use strict";

// Filters each dataset's disagreements. The corpus's text only ever becomes text nodes.
for (const box of document.querySelectorAll(".disagreements")) {
  const page = 25;
  const all = JSON.parse(box.querySelector("script").textContent);
  const form = box.querySelector("form");
  const fields = form.elements;
  const more = box.querySelector("button");
  const same = (a, b) => a.length === b.length && a.every((type, i) => type === b[i]);
  const element = (tag, className, ...children) => {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  };
  let limit = page;

  function show() {
    const sides = (d) => [d.predicted[fields.a.selectedIndex], d.predicted[fields.b.selectedIndex]];
    const text = fields.text.value.toLowerCase();
    const matches = all.filter((d) => {
      const [a, b] = sides(d);
      const right = same(a, d.gold) ? "a" : same(b, d.gold) ? "b" : "neither";
      return !same(a, b) && ["", right].includes(fields.right.value) &&
        ["", ...d.gold, ...a, ...b].includes(fields.type.value) && (d.before + d.text + d.after).toLowerCase().includes(text);
    });
    const types = (list, className) => element("td", "text " + className, list.join(", ") || "(none)");
    box.querySelector("tbody").replaceChildren(...matches.slice(0, limit).map((d) => element("tr", "",
      element("td", "text", d.before, element("mark", "", d.text), d.after, element("small", "", d.id)),
      types(d.gold, ""),
      ...sides(d).map((list) => types(list, same(list, d.gold) ? "better" : "worse")))));
    box.querySelector(".count").textContent = `${Math.min(limit, matches.length)} of ${matches.length} shown`;
    more.hidden = matches.length <= limit;
  }

  for (const type of [...new Set(all.flatMap((d) => d.gold.concat(...d.predicted)))].sort()) {
    fields.type.append(new Option(type, type));
  }
  fields.b.selectedIndex = 1;
  form.addEventListener("input", () => { limit = page; show(); });
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => { limit *= 4; show(); });
  show();
}
