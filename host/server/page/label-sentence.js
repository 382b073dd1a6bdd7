// The sentence that is being labelled: its marks, and the words that are chosen.

import { element, tint } from "./dom.js";

export class Sentence {
  /** The question, or null. */
  question = null;
  /** {start, end, type}, in words, in order and without overlap. */
  marks = [];
  #anchor = 0;
  #cursor = 0;

  constructor(view, spoken, hueOf) {
    Object.assign(this, { view, spoken, hueOf });
    view.addEventListener("click", (event) => {
      const { index } = event.target.dataset;
      if (index !== undefined) this.#choose(Number(index), event.shiftKey);
    });
  }

  show(question) {
    this.question = question;
    this.marks = structuredClone(question?.marks ?? []);
    if (question) this.#choose(this.marks[0]?.start ?? 0, false);
  }

  get #chosen() {
    return { start: Math.min(this.#anchor, this.#cursor), end: Math.max(this.#anchor, this.#cursor) + 1 };
  }

  /** Chooses a word, or all of its mark. To extend is to choose up to it. */
  #choose(word, extend) {
    this.#cursor = Math.max(0, Math.min(word, this.question.words.length - 1));
    if (!extend) {
      const mark = this.marks.find((m) => m.start <= this.#cursor && this.#cursor < m.end);
      this.#anchor = mark?.start ?? this.#cursor;
      this.#cursor = mark ? mark.end - 1 : this.#cursor;
    }
    this.#draw();
  }

  /** Goes one word to the right of the screen, or to the left for -1. */
  move(rightward, extend) {
    const step = getComputedStyle(this.view).direction === "rtl" ? -rightward : rightward;
    const { start, end } = this.#chosen;
    const beyond = step > 0 ? end : start - 1;
    this.#choose(extend ? this.#cursor + step : beyond, extend);
  }

  /** Goes to the nearest word of the line below, or above for -1. */
  moveByLine(step) {
    const boxes = [...this.view.querySelectorAll(".word")].map((word) => word.getBoundingClientRect());
    const from = boxes[this.#cursor];
    const distance = (box) => 1000 * Math.abs(box.top - from.top) + Math.abs(box.left - from.left);
    const beyond = boxes.filter((box) => step * (box.top - from.top) > from.height / 2);
    if (beyond.length > 0) this.#choose(boxes.indexOf(beyond.reduce((a, b) => (distance(b) < distance(a) ? b : a))), false);
  }

  moveToEdge(step) {
    this.#choose(step * Infinity, false);
  }

  /** Goes to the next mark, or the previous for -1, and round at the ends. */
  moveToMark(step) {
    const inOrder = step > 0 ? this.marks : this.marks.toReversed();
    const mark = inOrder.find((m) => step * (m.start - this.#chosen.start) > 0) ?? inOrder[0];
    if (mark) this.#choose(mark.start, false);
  }

  /** Gives the chosen words a type, or none. Any mark that they touch goes. */
  mark(type) {
    const { start, end } = this.#chosen;
    this.marks = this.marks.filter((m) => m.end <= start || m.start >= end);
    if (type !== undefined) this.marks.push({ start, end, type });
    this.marks.sort((a, b) => a.start - b.start);
    this.#draw();
  }

  #draw() {
    const { words, gaps } = this.question;
    const { start, end } = this.#chosen;
    const line = document.createDocumentFragment();
    let parent = line;
    let next = 0;
    words.forEach((text, i) => {
      const mark = this.marks[next];
      parent.append(gaps[i]);
      if (mark?.start === i) parent = line.appendChild(tint(element("mark"), this.hueOf(mark.type)));
      const word = parent.appendChild(element(start <= i && i < end ? "span.word.chosen" : "span.word", text));
      word.dataset.index = i;
      if (mark?.end === i + 1) {
        parent.append(element("bdi.type", mark.type));
        parent = line;
        next++;
      }
    });
    this.view.replaceChildren(line);
    this.view.querySelector(".chosen").scrollIntoView({ block: "nearest" });
    const type = this.marks.find((m) => m.start === start)?.type ?? "no event";
    this.spoken.textContent = `${words.slice(start, end).join(" ")}: ${type}`;
  }
}
