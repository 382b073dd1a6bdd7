// Puts the answer of /v1/explain into an analyst's words.

import { element, tint } from "./dom.js";
import { attributesOf, participants } from "./events.js";
import { signed, spellScore } from "./format.js";

/** A "word" may be pages of encoded data. The panel quotes this much of it. */
const longestQuote = 200;

const isolated = (text) => element("bdi", text.length > longestQuote ? `${text.slice(0, longestQuote)}…` : text);
const quoted = (word) => ["“", isolated(word.text), "”"];
const typeName = ({ type }) => isolated(type || "no event");
const continues = (choice) => choice.label.startsWith("I-");
const followsInTrigger = (word) => word.trigger !== undefined && word.start > word.trigger.start;

/**
 * Returns the elements that explain one word that is no trigger, or all the words of one trigger.
 * The participants are those of the trigger that was chosen in the text, if any.
 */
export function describe(words, hueOf, chosen) {
  const [first] = words;
  return [
    element("h2", isolated((first.trigger ?? first).text)),
    verdict(first.trigger, hueOf),
    ...(chosen ? wholeEvent(chosen) : []),
    ...words.flatMap(contest),
    ...training(words),
  ];
}

function verdict(trigger, hueOf) {
  if (!trigger) return element("p.verdict", element("span.type", "no event"));
  const line = element("p.verdict", tint(element("bdi.type.event", trigger.type), hueOf(trigger.type)));
  if (trigger.score !== undefined) {
    const score = element("b.score", spellScore(trigger.score));
    score.title = trigger.score;
    line.append(" with a score of ", score);
  }
  return line;
}

function wholeEvent(trigger) {
  const attributes = attributesOf(trigger).flatMap((text) => [element("bdi.attribute", text), " "]);
  return [
    ...(attributes.length > 0 ? [element("p", ...attributes)] : []),
    ...(trigger.arguments ? [element("h3", "Participants"), participants(trigger)] : []),
  ];
}

/** Names a label that a word has, or might have had. */
function choiceName(choice, word) {
  if (continues(choice)) return ["more of the ", typeName(choice), " before it"];
  if (followsInTrigger(word) && choice.type) return ["a separate ", typeName(choice)];
  return [typeName(choice)];
}

/** Says how a word's label beat its rival. */
function contest(word) {
  const [label, rival] = word.leading;
  if (!rival) return [];
  if (word.ruled_by) {
    const ruling = [`Your ${word.ruled_by.replace("_", " ")} decides `, ...quoted(word), ". Without it: "];
    return [element("p", ...ruling, ...choiceName(rival, word), ".")];
  }
  const winner = followsInTrigger(word) ? [...quoted(word), " is part of it,"] : [typeName(label)];
  const parts = [element("h3", "Why ", ...winner, " rather than ", ...choiceName(rival, word))];
  if (!word.margin) return parts;
  const lead = signed(word.margin.value).replace("+", "");
  parts.push(element("p.note", `It leads by ${lead}, which comes from:`), sources(word.margin));
  if (word.pieces) {
    const pieces = word.pieces.flatMap((piece) => [
      element("h4", isolated(piece.piece), `: ${signed(piece.value)}`),
      sources(piece),
    ]);
    parts.push(element("details", element("summary", `The mean of ${word.pieces.length} wordpieces`), ...pieces));
  }
  if (word.features) {
    const rows = word.features.map((f) => ({ name: featureName(f), plugin: f.extractor, value: f.value }));
    parts.push(element("details", element("summary", "The strongest features"), bars(rows, signed)));
  }
  return parts;
}

function sources(margin) {
  const rows = margin.sources.map((s) => ({ name: s.description, plugin: s.component, value: s.value }));
  const telling = rows.filter((row) => signed(row.value) !== signed(0));
  return bars(telling, signed);
}

function featureName({ name, offset }) {
  return offset ? `${name}, ${Math.abs(offset)} ${offset < 0 ? "before" : "after"}` : name;
}

/** Says how the words were used in training, and whether that decided their labels. */
function training(words) {
  const parts = [];
  for (const word of words) {
    for (const counts of word.counts ?? []) {
      const plugin = element("small", counts.component);
      parts.push(element("h3", "How ", ...quoted(word), " was used in training ", plugin), ...uses(counts));
    }
  }
  if (words[0].without_statistics) parts.push(withoutStatistics(words));
  return parts;
}

function uses({ types, weight }) {
  if (types.length === 0) return [element("p", "It was never seen.")];
  const rows = types.map(({ type, count }) => ({ name: type || "no event", value: count }));
  const table = bars(rows, (count) => `${count.toLocaleString("en")}×`);
  if (weight === undefined) return [table];
  return [table, element("p.note", `These counts have a weight of ${weight.toFixed(2)}, out of 1.`)];
}

function withoutStatistics(words) {
  const changed = words.find((word) => word.without_statistics.label !== word.leading[0].label);
  const opening = "Without the counts from training, ";
  if (!changed) return element("p.without", opening, "the answer would be the same.");
  const other = choiceName(changed.without_statistics, changed);
  return element("p.without", opening, ...quoted(changed), " would be ", ...other, ".");
}

/** Makes a bar chart of rows of {name, plugin, value}, in which the largest value fills its cell. */
function bars(rows, spell) {
  const largest = Math.max(...rows.map((row) => Math.abs(row.value)));
  return element("table", ...rows.map(({ name, plugin, value }) => {
    const heading = element("th", isolated(name));
    heading.scope = "row";
    if (plugin) heading.append(" ", element("small", plugin));
    const bar = element(value < 0 ? "div.bar.against" : "div.bar");
    bar.style.width = `${(100 * Math.abs(value)) / largest}%`;
    return element("tr", heading, element("td", spell(value)), element("td", bar));
  }));
}
