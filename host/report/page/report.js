"use strict";

const firstRows = 25;

const same = (a, b) => a.length === b.length && a.every((type, i) => type === b[i]);

// The corpus's text only ever becomes text nodes.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// The filters are kept in the page's history entry, so that Back and Reload show the same rows.
// A browser would restore the form by itself, but only after the rows have been drawn.
function remember(key, value) {
  history.replaceState({ ...history.state, [key]: value }, "");
}

function filterDisagreements(box, key) {
  const all = JSON.parse(box.querySelector("script").textContent);
  const form = box.querySelector("form");
  const fields = form.elements;
  const more = box.querySelector("button");
  let limit = firstRows;

  const sides = (d) => [d.predicted[fields.a.selectedIndex], d.predicted[fields.b.selectedIndex]];

  function passes(d) {
    const [a, b] = sides(d);
    const right = same(a, d.gold) ? "a" : same(b, d.gold) ? "b" : "neither";
    const wanted = fields.text.value.toLowerCase();
    return !same(a, b) &&
      ["", right].includes(fields.right.value) &&
      ["", ...d.gold, ...a, ...b].includes(fields.type.value) &&
      [d.before + d.text + d.after, d.id].some((text) => text.toLowerCase().includes(wanted));
  }

  function typesCell(types, label, className) {
    const cell = element("td", "text " + className, types.join(", ") || "(none)");
    cell.dataset.label = label;
    return cell;
  }

  function row(d, names) {
    return element("tr", "",
      element("td", "text", d.before, element("mark", "", d.text), d.after, element("small", "", d.id)),
      typesCell(d.gold, "Gold", ""),
      ...sides(d).map((types, i) => typesCell(types, names[i], same(types, d.gold) ? "better" : "worse")));
  }

  function show() {
    const names = [fields.a.value, fields.b.value];
    for (const [i, side] of ["a", "b"].entries()) {
      for (const place of box.querySelectorAll(`[data-side=${side}]`)) {
        place.textContent = names[i];
      }
    }
    const matches = all.filter(passes);
    box.querySelector("tbody").replaceChildren(...matches.slice(0, limit).map((d) => row(d, names)));
    box.querySelector(".count").textContent = `${Math.min(limit, matches.length)} of ${matches.length} shown`;
    more.hidden = matches.length <= limit;
  }

  function save() {
    remember(key, { limit, values: Object.fromEntries(new FormData(form)) });
  }

  function restore({ limit: savedLimit, values }) {
    limit = savedLimit;
    for (const [name, value] of Object.entries(values)) {
      const options = fields[name].options;
      // The report may have been written again since, with other pipelines.
      if (!options || [...options].some((option) => option.value === value)) {
        fields[name].value = value;
      }
    }
  }

  function change(newLimit) {
    limit = newLimit;
    show();
    save();
  }

  for (const type of [...new Set(all.flatMap((d) => d.gold.concat(...d.predicted)))].sort()) {
    fields.type.append(new Option(type, type));
  }
  fields.b.selectedIndex = 1;
  if (history.state?.[key]) {
    restore(history.state[key]);
  }
  form.addEventListener("input", () => change(firstRows));
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => change(4 * limit));
  addEventListener("hashchange", save); // a link within the page starts a new history entry
  show();
}

// Pointing at a line or at its name in the legend fades the other lines.
function linkLegend(figure) {
  const lines = [...figure.querySelectorAll(".series")];
  const names = [...figure.querySelectorAll(".legend li")];
  function pick(chosen) {
    for (const list of [lines, names]) {
      list.forEach((item, i) => item.classList.toggle("faded", chosen !== null && i !== chosen));
    }
  }
  for (const list of [lines, names]) {
    list.forEach((item, i) => {
      item.addEventListener("mouseenter", () => pick(i));
      item.addEventListener("focus", () => pick(i));
      item.addEventListener("mouseleave", () => pick(null));
      item.addEventListener("blur", () => pick(null));
    });
  }
}

document.querySelectorAll(".disagreements").forEach((box) => filterDisagreements(box, box.closest("section").id));
document.querySelectorAll(".lines").forEach(linkLegend);
