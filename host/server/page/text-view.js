// A text with its triggers highlighted, whose words can be chosen by pointer or keyboard. It knows
// nothing of the page around it or of the server, and needs only text-view.css.
//
//   const view = new TextView(root, { hueOf: (type) => 120, onChoose: ({ word, trigger }) => {} });
//   view.append({
//     start: 0, end: 9, text: "Men died.",
//     words: [[0, 3], [4, 8], [8, 9]],
//     triggers: [{ start: 4, end: 8, type: "Die", score: 0.98 }],
//   });
//
// The text comes in passages, as from /v1/passages, and the view never splits it. Offsets count code
// points from the start of the whole text. Triggers may overlap, share a span or cut a word, but each lies
// within one passage. A passage stays plain text until it nears the screen, so a book is as quick as a page.
// While a trigger is chosen, the words of its arguments are lit, and the first of each has its role below it.

import { element } from "./dom.js";
import { Drawing } from "./passage.js";

/** A guess, for the height of a passage that has not been laid out yet. */
const charactersInLine = 60;

const covers = (trigger, [start, end]) => trigger.start < end && start < trigger.end;

export class TextView {
  #root;
  #hueOf;
  #onChoose;
  #shows = () => true;
  /** Each is {passage, index, node, drawing, near}. A place, below, is {block, word}: a word's index in a block. */
  #blocks = [];
  #blockOf = new WeakMap();
  #observer = new IntersectionObserver((entries) => this.#noteNearness(entries), { rootMargin: "100% 0px" });
  /** The place that has the focus, or gets it on Tab. */
  #cursor = null;
  /** {place, trigger}, or null. */
  #chosen = null;
  /** The elements that are lit as the chosen trigger's arguments. */
  #lit = [];

  /**
   * hueOf gives an event type's hue, in degrees. onChoose gets {word, trigger}: the chosen word's
   * {start, end}, and the shortest trigger on it, or the one whose label was clicked, if there is any.
   */
  constructor(root, { hueOf, onChoose }) {
    this.#root = root;
    this.#hueOf = hueOf;
    this.#onChoose = onChoose;
    root.classList.add("text-view");
    root.dir = "auto";
    root.addEventListener("click", (event) => this.#click(event));
    root.addEventListener("keydown", (event) => this.#press(event));
    addEventListener("beforeprint", () => this.#blocks.forEach((block) => this.#draw(block)));
  }

  clear() {
    this.#observer.disconnect();
    this.#root.replaceChildren();
    this.#blocks = [];
    this.#cursor = null;
    this.#chosen = null;
  }

  /** Adds the next passage. */
  append(passage) {
    const node = element("div.passage", passage.text);
    node.style.setProperty("--lines", Math.ceil(passage.text.length / charactersInLine));
    const block = { passage, node, index: this.#blocks.length, drawing: null, near: false };
    this.#blocks.push(block);
    this.#blockOf.set(node, block);
    this.#root.append(node);
    this.#observer.observe(node);
    if (!this.#cursor && passage.words.length > 0) this.#setCursor({ block, word: 0 });
  }

  /** Highlights only the triggers for which shows returns true. */
  filter(shows) {
    this.#shows = shows;
    this.redraw();
  }

  /** Call this after changing the triggers of passages. */
  redraw() {
    const focused = this.#root.contains(document.activeElement);
    for (const block of this.#blocks.filter((block) => block.drawing)) {
      block.drawing = null;
      if (block.near) this.#draw(block);
      else block.node.textContent = block.passage.text;
    }
    if (this.#cursor) this.#setCursor(this.#cursor);
    if (this.#chosen) this.#showChosen();
    if (focused) this.focus();
  }

  /** Takes the outline off the chosen word. */
  unchoose() {
    if (this.#chosen) this.#outlined().classList.remove("chosen");
    this.#chosen = null;
    this.#unlight();
  }

  /** Chooses one of the passages' triggers, as a click on it would. */
  choose(trigger) {
    const block = this.#blocks.find(({ passage }) => passage.start <= trigger.start && trigger.start < passage.end);
    this.#setCursor({ block, word: block.passage.words.findIndex((span) => covers(trigger, span)) });
    this.focus();
    this.#choose(this.#cursor, trigger);
  }

  /** Scrolls as little as it takes to show the chosen word. */
  reveal() {
    if (this.#chosen) this.#outlined().scrollIntoView({ block: "nearest" });
  }

  /** Gives the keyboard's focus to the word that last had it. */
  focus() {
    if (this.#cursor) this.#elementAt(this.#cursor).focus({ preventScroll: true });
  }

  #noteNearness(entries) {
    for (const { target, isIntersecting } of entries) {
      const block = this.#blockOf.get(target);
      block.near = isIntersecting;
      if (block.near) this.#draw(block);
    }
  }

  #triggersOf(block) {
    return block.passage.triggers.filter((trigger) => this.#shows(trigger));
  }

  #draw(block) {
    if (!block.drawing) {
      block.drawing = new Drawing(block.passage, this.#triggersOf(block), this.#hueOf);
      block.node.replaceChildren(block.drawing.content);
    }
    return block.drawing;
  }

  #elementAt({ block, word }) {
    return this.#draw(block).words[word];
  }

  #outlined() {
    const { place, trigger } = this.#chosen;
    return this.#draw(place.block).elementOf.get(trigger) ?? this.#elementAt(place);
  }

  #setCursor(place) {
    const previous = this.#cursor && this.#elementAt(this.#cursor);
    const current = this.#elementAt(place);
    this.#cursor = place;
    current.tabIndex = 0;
    current.role = "button";
    if (previous && previous !== current) previous.tabIndex = -1;
  }

  #choose(place, trigger = this.#shortestTriggerAt(place)) {
    this.unchoose();
    this.#chosen = { place, trigger };
    this.#showChosen();
    const [start, end] = place.block.passage.words[place.word];
    this.#onChoose({ word: { start, end }, trigger });
  }

  #showChosen() {
    this.#outlined().classList.add("chosen");
    this.#unlight();
    const { trigger } = this.#chosen;
    for (const argument of (trigger && this.#shows(trigger) && trigger.arguments) || []) {
      const words = this.#elementsIn(argument);
      for (const word of words) word.classList.add("participant");
      for (const word of words.slice(0, -1)) word.classList.add("continued");
      if (words.length > 0) words[0].dataset.roles = [words[0].dataset.roles ?? [], argument.role].flat().join(", ");
      this.#lit.push(...words);
    }
  }

  #unlight() {
    for (const word of this.#lit.splice(0)) {
      word.classList.remove("participant", "continued");
      delete word.dataset.roles;
    }
  }

  /** Returns the elements of the words that a span covers. */
  #elementsIn(span) {
    return this.#blocks
      .filter(({ passage }) => covers(span, [passage.start, passage.end]))
      .flatMap((block) => this.#draw(block).words.filter((_, word) => covers(span, block.passage.words[word])));
  }

  #shortestTriggerAt({ block, word }) {
    const over = this.#triggersOf(block).filter((trigger) => covers(trigger, block.passage.words[word]));
    return over.sort((a, b) => a.end - a.start - (b.end - b.start))[0];
  }

  #click({ target }) {
    const block = this.#blockOf.get(target.closest(".passage"));
    if (!block?.drawing) return;
    let word = block.drawing.wordIndexOf.get(target);
    let trigger;
    if (word === undefined) {
      // The click is on a label, or between the words of a mark.
      const label = target.closest(".label") ?? target.closest("mark")?.querySelector(".label");
      if (!label) return;
      trigger = block.drawing.triggerOf.get(label);
      word = block.passage.words.findIndex((span) => covers(trigger, span));
      if (word < 0) return;
    }
    this.#setCursor({ block, word });
    if (getSelection().isCollapsed) this.focus(); // moving the focus would undo a selection
    this.#choose(this.#cursor, trigger);
  }

  #press(event) {
    if (!this.#cursor || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      this.#choose(this.#cursor);
      return;
    }
    const rightwards = this.#root.matches(":dir(rtl)") ? -1 : 1;
    const moves = {
      ArrowRight: () => this.#wordsFromCursor(rightwards).next().value,
      ArrowLeft: () => this.#wordsFromCursor(-rightwards).next().value,
      ArrowDown: () => this.#wordOnNextLine(1),
      ArrowUp: () => this.#wordOnNextLine(-1),
      Home: () => this.#outermostWord(-1),
      End: () => this.#outermostWord(1),
      n: () => this.#nextTrigger(1),
      p: () => this.#nextTrigger(-1),
    };
    const move = moves[event.key] ?? moves[event.key.toLowerCase()];
    if (!move) return;
    event.preventDefault();
    this.#setCursor(move() ?? this.#cursor);
    this.focus();
    this.#elementAt(this.#cursor).scrollIntoView({ block: "nearest" });
  }

  /** Yields the places after the cursor if step is 1, or those before it if step is -1. */
  *#wordsFromCursor(step) {
    let { block, word } = this.#cursor;
    word += step;
    while (block) {
      for (; word >= 0 && word < block.passage.words.length; word += step) yield { block, word };
      block = this.#blocks[block.index + step];
      word = step > 0 ? 0 : block?.passage.words.length - 1;
    }
  }

  #outermostWord(step) {
    let last;
    for (last of this.#wordsFromCursor(step));
    return last;
  }

  /** Returns the place of the first word of the nearest trigger in a direction. */
  #nextTrigger(step) {
    for (const { block, word } of this.#wordsFromCursor(step)) {
      const [start, end] = block.passage.words[word];
      const beginsHere = (trigger) => start <= trigger.start && trigger.start < end && this.#shows(trigger);
      if (block.passage.triggers.some(beginsHere)) return { block, word };
    }
  }

  /** Returns the place of the word that is nearest the cursor in the line below or above it. */
  #wordOnNextLine(step) {
    const boxOf = (place) => this.#elementAt(place).getBoundingClientRect();
    const centre = (box) => box.left + box.width / 2;
    const isBeyond = (box, line) => (step > 0 ? box.top >= line.bottom : box.bottom <= line.top);
    const from = boxOf(this.#cursor);
    let best;
    for (const place of this.#wordsFromCursor(step)) {
      const box = boxOf(place);
      if (!isBeyond(box, from)) continue;
      if (best && isBeyond(box, best.box)) break;
      const distance = Math.abs(centre(box) - centre(from));
      if (!best || distance < best.distance) best = { place, box, distance };
    }
    return best?.place;
  }
}
