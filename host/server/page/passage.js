// Draws one passage of a text view: its words, and its triggers over them.

import { element, tint } from "./dom.js";
import { spellScore } from "./format.js";

/** A trigger and its type stay on one line if they have no more characters than this, which fit on a phone. */
const longestUnbroken = 24;

/** Returns the names of a trigger's attributes that are simply true, such as negated. */
const flagsOf = ({ attributes = {} }) => Object.keys(attributes).filter((name) => attributes[name] === true);

/**
 * Groups triggers that overlap, directly or through others. Within a group, triggers that overlap
 * get different lanes, counted from 0.
 */
function groupsOf(triggers) {
  const groups = [];
  for (const trigger of triggers.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (groups.length === 0 || trigger.start >= groups.at(-1).end) {
      groups.push({ start: trigger.start, end: trigger.end, lanes: new Map(), laneEnds: [] });
    }
    const group = groups.at(-1);
    const free = group.laneEnds.findIndex((end) => end <= trigger.start);
    const lane = free < 0 ? group.laneEnds.length : free;
    group.lanes.set(trigger, lane);
    group.laneEnds[lane] = trigger.end;
    group.end = Math.max(group.end, trigger.end);
  }
  return groups;
}

/** The elements of a passage, made in one pass from its start to its end. */
export class Drawing {
  content = new DocumentFragment();
  /** For each word, its first element. A word has several if a trigger begins or ends within it. */
  words = [];
  /** For each element of a word, the word's index. */
  wordIndexOf = new Map();
  /** For each trigger, the element that stands for it: its own mark or, if it overlaps another, its label. */
  elementOf = new Map();
  /** For each label, its trigger. */
  triggerOf = new Map();

  #passage;
  #characters; // offsets count code points, so the text is cut as an array of those
  #hueOf;
  #reached;
  #word = 0;

  constructor(passage, triggers, hueOf) {
    this.#passage = passage;
    this.#characters = Array.from(passage.text);
    this.#hueOf = hueOf;
    this.#reached = passage.start;
    for (const group of groupsOf(triggers)) {
      this.#writeWords(this.content, group.start);
      const mark = element("mark");
      mark.dir = "auto";
      if (group.lanes.size === 1) this.#writeTrigger(mark, ...group.lanes.keys());
      else this.#writeOverlapping(mark, group);
      this.content.append(mark);
    }
    this.#writeWords(this.content, passage.end);
  }

  #take(end) {
    const { start } = this.#passage;
    const text = this.#characters.slice(this.#reached - start, end - start).join("");
    this.#reached = end;
    return text;
  }

  /** Adds the text up to an offset, with an element for each word. */
  #writeWords(parent, end) {
    while (this.#reached < end) {
      const [wordStart, wordEnd] = this.#passage.words[this.#word] ?? [end, end];
      if (this.#reached < wordStart) {
        parent.append(this.#take(Math.min(wordStart, end)));
        continue;
      }
      const word = element("span.word", this.#take(Math.min(wordEnd, end)));
      parent.append(word);
      this.words[this.#word] ??= word;
      this.wordIndexOf.set(word, this.#word);
      if (this.#reached === wordEnd) this.#word++;
    }
  }

  #label(trigger) {
    const label = element("bdi.label", trigger.type);
    if (trigger.score !== undefined) {
      const score = element("span.score", spellScore(trigger.score));
      score.dir = "ltr";
      label.append("\u00a0", score);
    }
    for (const flag of flagsOf(trigger)) label.append("\u00a0", element("span.flag", flag));
    this.triggerOf.set(label, trigger);
    return tint(label, this.#hueOf(trigger.type));
  }

  #writeTrigger(mark, trigger) {
    this.#writeWords(mark, trigger.end);
    mark.append(this.#label(trigger));
    const length = trigger.end - trigger.start + [trigger.type, ...flagsOf(trigger)].join(" ").length;
    mark.classList.toggle("short", length <= longestUnbroken);
    tint(mark, this.#hueOf(trigger.type));
    this.elementOf.set(trigger, mark);
  }

  /** Cuts a group at every trigger's edge, underlines each stretch for its triggers, and labels their ends. */
  #writeOverlapping(mark, { lanes, laneEnds }) {
    mark.classList.add("overlapping");
    mark.style.setProperty("--lanes", laneEnds.length);
    const triggers = [...lanes.keys()];
    const edges = [...new Set(triggers.flatMap((t) => [t.start, t.end]))].sort((a, b) => a - b);
    const underline = (trigger) => {
      const colour = `oklch(62% .17 ${this.#hueOf(trigger.type)})`;
      return `linear-gradient(${colour} 0 0) left 0 bottom ${4 * lanes.get(trigger)}px / 100% 3px no-repeat`;
    };
    for (const edge of edges.slice(1)) {
      const stretch = element("span.stretch");
      stretch.style.background = triggers.filter((t) => t.start < edge && edge <= t.end).map(underline).join();
      this.#writeWords(stretch, edge);
      mark.append(stretch);
      for (const trigger of triggers.filter((t) => t.end === edge)) {
        this.elementOf.set(trigger, this.#label(trigger));
        mark.append(this.elementOf.get(trigger));
      }
    }
  }
}
