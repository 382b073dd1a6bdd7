// The event types of a result, with their counts. Pressing types narrows the result to them.

import { element, tint } from "./dom.js";

export class Legend {
  #root;
  #hueOf;
  #onChange;
  /** Holds {button, number, count} for each type. */
  #entries = new Map();
  #pressed = new Set();

  constructor(root, { hueOf, onChange }) {
    this.#root = root;
    this.#hueOf = hueOf;
    this.#onChange = onChange;
  }

  clear() {
    this.#entries.clear();
    this.#pressed.clear();
    this.#root.replaceChildren();
  }

  /** Reports whether a type is to be shown. While none is pressed, all are. */
  shows(type) {
    return this.#pressed.size === 0 || this.#pressed.has(type);
  }

  /** Counts more triggers. */
  add(triggers) {
    for (const { type } of triggers) {
      if (!this.#entries.has(type)) this.#addType(type);
      const entry = this.#entries.get(type);
      entry.count++;
      entry.number.textContent = entry.count.toLocaleString("en");
    }
  }

  /** Puts the commonest types first. */
  sort() {
    const entries = [...this.#entries.values()].sort((a, b) => b.count - a.count);
    this.#root.append(...entries.map((entry) => entry.button));
  }

  #addType(type) {
    const number = element("b");
    const button = tint(element("button", element("bdi", type), " ", number), this.#hueOf(type));
    button.ariaPressed = "false";
    button.title = "Show only this type, or add it to those shown";
    button.addEventListener("click", () => {
      if (this.#pressed.has(type)) this.#pressed.delete(type);
      else this.#pressed.add(type);
      button.ariaPressed = String(this.#pressed.has(type));
      this.#onChange();
    });
    this.#entries.set(type, { button, number, count: 0 });
    this.#root.append(button);
  }
}
