"use strict";

// The user's text and the model's names only ever become text nodes. Offsets count code
// points, so the text is cut as an array of those.
const $ = (id) => document.getElementById(id);
let text = "";
let latest = 0; // so that a slow answer never replaces a newer one
let types = [];

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function say(message, isError) {
  Object.assign($("status"), { textContent: message, className: isError ? "error" : "" });
}

async function call(path, body) {
  const response = await fetch(path, body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

async function ask(request, show) {
  const own = ++latest;
  try {
    const answer = await request();
    if (own === latest) show(answer);
  } catch (error) {
    if (own === latest) say(error.message, true);
  }
}

function showTagged(doc) {
  const characters = Array.from(text = doc.text);
  const out = new DocumentFragment();
  let at = 0;
  const plainUntil = (end) => characters.slice(at, end).join("").split(/([\p{L}\p{N}\p{M}]+)/u).forEach((part, i) => {
    const word = element("span", part);
    word.dataset.at = at;
    out.append(i % 2 ? word : part);
    at += Array.from(part).length;
  });
  for (const trigger of doc.triggers) {
    plainUntil(trigger.start);
    const mark = element("mark", characters.slice(trigger.start, trigger.end).join(""), element("bdi", trigger.type));
    Object.assign(mark, { tabIndex: 0, role: "button" }).dataset.at = trigger.start;
    mark.style.setProperty("--hue", (10 + 137.5 * types.indexOf(trigger.type)) % 360);
    out.append(mark);
    at = trigger.end;
  }
  plainUntil(characters.length);
  $("tagged").replaceChildren(out);
  $("why").replaceChildren();
  say(`${doc.triggers.length} event(s). Click any word to see why.`);
}

const name = (choice) => element("bdi", (choice.type || "no event") + (choice.label?.startsWith("I-") ? " (continued)" : ""));
const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(2);

// bars takes rows of a label and a value. Without full, the longest fills its cell.
function bars(rows, spell, full) {
  const longest = full || Math.max(...rows.map(([, value]) => Math.abs(value))) || 1;
  return element("table", ...rows.map(([label, value]) => {
    const bar = Object.assign(element("div"), { className: value < 0 ? "bar against" : "bar" });
    bar.style.width = `${100 * Math.abs(value) / longest}%`;
    return element("tr", element("td", element("bdi", label)), element("td", spell(value)), element("td", bar));
  }));
}

function showWhy({ words: [word] }) {
  const parts = word ? [element("h2", element("bdi", word.text))] : [];
  const add = (title, ...body) => parts.push(element("h3", ...[title].flat()), ...body);
  const sources = (margin) => bars(margin.sources.map((s) => [s.name, s.value]), signed);
  if (word) {
    const [first, rival] = word.leading;
    add("Leading types", bars(word.leading.filter((c, i) => i < 2 || c.score >= 0.005).map((c) => [name(c), c.score]), (score) => score.toFixed(2), 1));
    if (word.margin && rival) add([name(first), " leads ", name(rival), ` by ${word.margin.value.toFixed(2)}`], sources(word.margin));
    if (word.pieces) {
      parts.push(element("details", element("summary", `The mean of ${word.pieces.length} pieces`),
        ...word.pieces.flatMap((p) => [element("h3", element("bdi", p.piece), `: ${signed(p.value)}`), sources(p)])));
    }
    if (word.features) add("The weightiest features", bars(word.features.map((f) => [f.name + (f.offset ? ` (word ${f.offset > 0 ? "+" : ""}${f.offset})` : ""), f.value]), signed));
    for (const counts of word.counts ?? []) {
      const weight = counts.weight === undefined || !counts.types.length ? "" : `, with weight ${counts.weight.toFixed(2)}`;
      add("Training counts" + weight, counts.types.length ? bars(counts.types.map((c) => [name(c), c.count]), String) : element("p", "Never seen."));
    }
    const without = word.without_statistics;
    if (without) add("Without the statistics", element("p", without.label === first.label ? "Still " : "It would be ", name(without), ` (${without.score.toFixed(2)}).`));
  }
  $("why").replaceChildren(...parts);
}

function explain(event) {
  const word = event.target.closest("[data-at]");
  if (!word || (event.key && event.key !== "Enter")) return;
  document.querySelector(".chosen")?.classList.remove("chosen");
  word.classList.add("chosen");
  ask(() => call(`v1/explain?at=${word.dataset.at}`, { text }), showWhy);
}

document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  $("tagged").replaceChildren();
  $("why").replaceChildren();
  say("Working…");
  ask(async () => {
    ({ types } = await call("v1/model"));
    return call("v1/predict", { text: $("text").value });
  }, showTagged);
});
$("tagged").addEventListener("click", explain);
$("tagged").addEventListener("keydown", explain);
