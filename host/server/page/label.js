// The labelling page: it shows the session's state, and sends the person's answers.

import { element, tint } from "./dom.js";
import { caption, plot } from "./label-curve.js";
import { Sentence } from "./label-sentence.js";

const byID = (id) => document.getElementById(id);
const pollMilliseconds = 1500;
const longestContext = 400;
const reasons = {
  pointed: "suggested by your list or the model",
  exploring: "picked at random, to find new words",
  aside: "picked at random, for the learning curve",
};

let types = [];
/** Whether a change is on its way. Keys wait for it, so that none lands on a sentence that has not been seen. */
let sending = false;
/** Counts the changes, so that a poll that began before one is dropped. */
let changes = 0;
let unreachable = false;

const hueOf = (type) => (25 + 137.5 * types.indexOf(type)) % 360;
const sentence = new Sentence(byID("sentence"), byID("spoken"), hueOf);

/** Returns the session's state. With a body, it first makes a change. */
async function ask(route, body) {
  let response;
  try {
    response = await fetch(route, body && { method: "POST", body: JSON.stringify(body) });
  } catch {
    unreachable = true;
    throw new Error("Evoke does not answer. Start the same command again; your earlier answers are saved.");
  }
  if (unreachable) byID("problem").textContent = "";
  unreachable = false;
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

async function send(route, body = {}) {
  if (sending) return;
  sending = true;
  changes++;
  try {
    show(await ask(route, body));
    byID("problem").textContent = "";
  } catch (error) {
    byID("problem").textContent = error.message;
  }
  sending = false;
}

async function poll() {
  const before = changes;
  try {
    const state = await ask("state");
    if (changes === before && !sending) show(state);
  } catch (error) {
    byID("problem").textContent = error.message;
  }
  setTimeout(poll, pollMilliseconds);
}

const shown = new Map();

/** Draws a part only when its value has changed, which keeps the focus and the person's marks. */
function update(part, value, draw) {
  const spelt = JSON.stringify(value);
  if (shown.get(part) !== spelt) draw();
  shown.set(part, spelt);
}

function show({ question, status }) {
  types = status.types;
  update("types", types, showTypes);
  update("question", question?.key ?? null, () => showQuestion(question));
  update("proposals", status.proposals, () => byID("proposals").replaceChildren(...status.proposals.map(proposal)));
  update("curve", status.curve, () => byID("curve").replaceChildren(plot(status.curve)));
  byID("curve-note").textContent = caption(status.curve, status.aside);
  const count = (n) => n.toLocaleString("en");
  const skipped = status.skipped > 0 ? `, ${count(status.skipped)} skipped` : "";
  update("counts", [status.labelled, skipped], () => {
    byID("counts").textContent = `${count(status.labelled)} of ${count(status.sentences)} sentences labelled${skipped}`;
  });
  byID("undo").disabled = status.labelled + status.skipped === 0;
  byID("training").textContent = aboutTraining(status.training);
  byID("train").disabled = status.training.running;
}

function aboutTraining({ running, done, next_at: nextAt, error }) {
  if (running) return done < 1 ? `Training: ${Math.round(100 * done)}%` : "The new model is reading your texts…";
  return error ? `Training failed: ${error}` : `The next model comes at ${nextAt} sentences.`;
}

function showQuestion(question) {
  byID("question").hidden = !question;
  byID("done").hidden = Boolean(question);
  for (const id of ["accept", "unmark", "skip"]) byID(id).disabled = !question;
  if (question) {
    const { before, after } = question;
    byID("document").textContent = question.document;
    byID("reason").textContent = reasons[question.reason];
    byID("before").textContent = before.length > longestContext ? `…${before.slice(-longestContext)}` : before;
    byID("after").textContent = after.length > longestContext ? `${after.slice(0, longestContext)}…` : after;
  }
  sentence.show(question);
}

/** Returns the types that match the search, those that start with it first. */
function foundTypes() {
  const wanted = byID("search").value.trim().toLowerCase();
  const place = (type) => type.toLowerCase().indexOf(wanted);
  return types.filter((type) => place(type) >= 0).sort((a, b) => Math.sign(place(a)) - Math.sign(place(b)));
}

function showTypes() {
  byID("types").replaceChildren(...foundTypes().map((type) => {
    const number = types.indexOf(type) + 1;
    const key = number <= 9 ? [element("kbd", String(number))] : [];
    return onClick(tint(element("button", ...key, element("bdi", type)), hueOf(type)), () => giveType(type));
  }));
  byID("known-types").replaceChildren(...types.map((type) => new Option(type)));
}

function giveType(type) {
  if (sentence.question) sentence.mark(type);
  endSearch();
}

function endSearch() {
  if (byID("search").value) {
    byID("search").value = "";
    showTypes();
  }
  byID("sentence").focus();
}

function proposal({ word, type, marked, predicted }) {
  const add = onClick(element("button.link", "Add"), () => send("word", { word, type }));
  add.ariaLabel = `Add ${word} as ${type}`;
  const item = element("li", element("bdi", word), tint(element("bdi.type", type), hueOf(type)), add);
  item.title = `You marked it ${marked} time(s), and the model finds it in ${predicted} unread sentence(s).`;
  return item;
}

/** The focus then goes back to the sentence, so that Enter accepts it and does not press the button again. */
function onClick(button, act) {
  button.addEventListener("click", () => {
    act();
    byID("sentence").focus();
  });
  return button;
}

const actions = {
  accept: () => send("answer", { key: sentence.question.key, marks: sentence.marks }),
  skip: () => send("skip", { key: sentence.question.key }),
  unmark: () => sentence.mark(undefined),
  undo: () => send("undo"),
  train: () => send("train"),
};
for (const [id, act] of Object.entries(actions)) onClick(byID(id), act);

/** A key that is held down must not answer sentences that nobody has read. */
const once = (act) => (event) => event.repeat || act();
const keys = {
  arrowleft: (event) => sentence.move(-1, event.shiftKey),
  arrowright: (event) => sentence.move(1, event.shiftKey),
  arrowup: () => sentence.moveByLine(-1),
  arrowdown: () => sentence.moveByLine(1),
  home: () => sentence.moveToEdge(-1),
  end: () => sentence.moveToEdge(1),
  n: () => sentence.moveToMark(1),
  p: () => sentence.moveToMark(-1),
  0: actions.unmark,
  backspace: actions.unmark,
  delete: actions.unmark,
  enter: once(actions.accept),
  s: once(actions.skip),
  u: once(actions.undo),
  t: () => byID("search").focus(),
};

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const isTyping = event.target.matches("input") || (event.target.matches("button") && key === "enter");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const type = /^[1-9]$/.test(key) ? types[key - 1] : undefined;
  const act = type === undefined ? keys[key] : () => giveType(type);
  if (!act) return;
  event.preventDefault();
  if (!sending && (sentence.question || key === "u")) act(event);
});

byID("search").addEventListener("input", showTypes);
byID("search").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && foundTypes().length > 0) giveType(foundTypes()[0]);
  if (event.key === "Escape") endSearch();
});

byID("add").addEventListener("submit", async (event) => {
  event.preventDefault();
  await send("word", Object.fromEntries(new FormData(event.target)));
  if (byID("problem").textContent) return;
  event.target.reset();
  byID("sentence").focus();
});

poll();
