// The box that holds the user's text, and keeps it across a reload.

/** A browser takes seconds to lay out a book in a box, so beyond this length the box shows only the beginning. */
const longestShown = 30_000;
const shownOfLongText = 2000;
const storageKey = "evoke.text";

export class Editor {
  #box;
  #longNote;
  #onChange;
  /** The whole text while the box shows only its beginning, and otherwise null. */
  #longText = null;

  /** longNote is shown while the box holds only the beginning of the text. */
  constructor(box, { longNote, onChange }) {
    this.#box = box;
    this.#longNote = longNote;
    this.#onChange = onChange;
    box.addEventListener("input", () => this.#changed());
    box.addEventListener("paste", (event) => this.#paste(event));
    this.#show(storedText());
  }

  get text() {
    return this.#longText ?? this.#box.value;
  }

  set text(text) {
    this.#show(text);
    this.#changed();
  }

  /** Puts all of a long text in the box. */
  expand() {
    this.#show(this.text, Infinity);
    this.#box.focus();
  }

  #show(text, longest = longestShown) {
    const long = text.length > longest;
    this.#longText = long ? text : null;
    this.#box.value = long ? `${text.slice(0, shownOfLongText)} …` : text;
    this.#box.readOnly = long;
    this.#longNote.hidden = !long;
  }

  #paste(event) {
    const pasted = event.clipboardData.getData("text/plain").replace(/\r\n?/g, "\n"); // as the box would
    if (this.#longText === null && pasted.length <= longestShown) return;
    event.preventDefault();
    const { value, selectionStart, selectionEnd } = this.#box;
    const allSelected = selectionEnd - selectionStart === value.length;
    if (this.#longText === null) this.text = value.slice(0, selectionStart) + pasted + value.slice(selectionEnd);
    else if (allSelected) this.text = pasted;
  }

  #changed() {
    store(this.text);
    this.#onChange();
  }
}

// The text is stored for this tab alone, and goes when the tab closes. A browser may forbid storage,
// or have no room. The page then works as usual, but starts empty after a reload.

function storedText() {
  try {
    return sessionStorage.getItem(storageKey) ?? "";
  } catch {
    return "";
  }
}

function store(text) {
  try {
    sessionStorage.removeItem(storageKey); // so that a failure leaves no older text behind
    sessionStorage.setItem(storageKey, text);
  } catch {
    // See above.
  }
}
