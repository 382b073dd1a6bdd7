// Puts an event's arguments and attributes into words, and lists a result's events in a table.

import { element, tint } from "./dom.js";
import { spellScore } from "./format.js";

/** The table grows by this many rows at a time, so that a book's events do not stall the page. */
const rowsAtOnce = 100;

/** Returns a trigger's attributes as "negated" or "realis: actual". */
export function attributesOf({ attributes = {} }) {
  return Object.entries(attributes).map(([name, value]) => (value === true ? name : `${name}: ${value}`));
}

/** Returns a list with each argument's role and words. */
export function participants({ arguments: found = [] }) {
  const items = found.map(({ role, text, score }) => {
    const item = element("li", element("bdi.role", role), " ", element("bdi", text));
    if (score !== undefined) item.append(" ", element("span.score", spellScore(score)));
    return item;
  });
  return element("ul.participants", ...items);
}

export class EventTable {
  #body;
  #more;
  #hueOf;
  #onChoose;
  #shows;
  #triggers = [];
  #room = rowsAtOnce;
  /** How many of the triggers have been looked at for a row. */
  #reached = 0;

  /** root holds a tbody, and a button that asks for more rows. onChoose gets a row's trigger. */
  constructor(root, { hueOf, shows, onChoose }) {
    this.#body = root.querySelector("tbody");
    this.#more = root.querySelector(":scope > button");
    this.#hueOf = hueOf;
    this.#shows = shows;
    this.#onChoose = onChoose;
    this.#more.addEventListener("click", () => {
      this.#room += rowsAtOnce;
      this.#fill();
    });
  }

  clear() {
    this.#triggers = [];
    this.redraw();
  }

  add(triggers) {
    this.#triggers.push(...triggers);
    this.#fill();
  }

  /** Call this when shows has changed its mind. */
  redraw() {
    this.#body.replaceChildren();
    this.#room = rowsAtOnce;
    this.#reached = 0;
    this.#fill();
  }

  #fill() {
    for (; this.#reached < this.#triggers.length; this.#reached++) {
      const trigger = this.#triggers[this.#reached];
      if (!this.#shows(trigger)) continue;
      if (this.#body.rows.length === this.#room) break;
      this.#body.append(this.#row(trigger));
    }
    this.#more.hidden = this.#reached === this.#triggers.length;
  }

  #row(trigger) {
    const choose = element("button.link", element("bdi", trigger.text));
    choose.addEventListener("click", () => this.#onChoose(trigger));
    const type = tint(element("bdi.type", trigger.type), this.#hueOf(trigger.type));
    const attributes = attributesOf(trigger).map((text) => element("bdi.attribute", text));
    const event = element("th", choose, " ", type, ...attributes.flatMap((each) => [" ", each]));
    event.scope = "row";
    return element("tr", event, element("td", participants(trigger)));
  }
}
