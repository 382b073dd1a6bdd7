// Makes elements. Strings only ever become text nodes, so a user's text and a model's names are never markup.

/** Makes an element from a name such as "p" or "span.word", and its children. */
export function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children);
  return made;
}

/** Sets the --hue from which the style sheets make an event type's colours, and returns the element. */
export function tint(target, hue) {
  target.style.setProperty("--hue", hue);
  return target;
}
