// The tagging page: joins the editor, the server, the text view, the legend, the table and the explanation.

import * as api from "./api.js";
import { element } from "./dom.js";
import { Editor } from "./editor.js";
import { EventTable } from "./events.js";
import { examples } from "./examples.js";
import { describe } from "./explanation.js";
import { counted } from "./format.js";
import { Legend } from "./legend.js";
import { TextView } from "./text-view.js";

const $ = (id) => document.getElementById(id);

/** The milliseconds between checks that the server is up, and still has the result's model. */
const checkEvery = 3000;
/** Hues this far apart, in degrees, never repeat. */
const goldenAngle = 137.5;

/** What is on show: {request, text, model, types, whole, length, reached, events, files, complete}, or null. */
let result = null;
/** The id of the model that the server last said it has. */
let servedModel = null;
/** The Problem on show, or null. */
let problem = null;
/** The request to tag that is under way: {text, controller}, or null. */
let tagging = null;
let explaining = new AbortController();

const hueOf = (type) => (20 + goldenAngle * result.types.indexOf(type)) % 360;
const view = new TextView($("tagged"), { hueOf, onChoose: explain });
const legend = new Legend($("legend"), { hueOf, onChange: redraw });
const shows = (trigger) => legend.shows(trigger.type);
const table = new EventTable($("events"), { hueOf, shows, onChoose: (trigger) => view.choose(trigger) });
const editor = new Editor($("text"), { longNote: $("long"), onChange: showStaleness });
view.filter(shows);

function redraw() {
  view.redraw();
  table.redraw();
}

function showProblem(newProblem) {
  problem = newProblem;
  $("problem").textContent = problem?.message ?? "";
}

/** Shows why a request failed, unless the page itself gave it up. */
function report(error) {
  if (error instanceof api.Problem) showProblem(error);
  else if (error.name !== "AbortError") throw error;
}

function noteAnswerFrom(model) {
  servedModel = model;
  if (problem?.passing) showProblem(null);
  showStaleness();
}

function staleReason() {
  if (!result) return "";
  if (result.model !== servedModel) return "These results are out of date: the server now has another model.";
  if (result.text !== editor.text) return "These results are out of date: the text has changed.";
  return "";
}

function showStaleness() {
  const reason = staleReason();
  if ($("stale-reason").textContent !== reason) $("stale-reason").textContent = reason;
  $("stale").hidden = !reason;
  $("result").classList.toggle("stale", Boolean(reason));
}

function showStatus() {
  $("result").hidden = !result && !tagging;
  $("progress").hidden = !tagging;
  $("downloads").hidden = Boolean(tagging) || !result?.complete;
  $("status").ariaBusy = String(Boolean(tagging));
  if (tagging && (!result || result.request !== tagging)) {
    $("progress").removeAttribute("value");
    $("status").textContent = "Finding events…";
  } else if (result) {
    const share = result.reached / Math.max(result.length, 1);
    const events = result.events === 0 ? "No events" : counted(result.events, "event");
    const partial = `${events} in the first ${Math.floor(100 * share)}%`;
    $("progress").value = share;
    if (result.complete) $("status").textContent = events;
    else $("status").textContent = tagging ? `${partial}…` : `${partial}. The rest was not tagged.`;
  }
}

function clearResult() {
  result = null;
  closeExplanation();
  view.clear();
  legend.clear();
  table.clear();
  $("events").hidden = true;
}

/** The old result stays until the server begins a new one, so that a failure loses nothing. */
function receive({ start, passage, file, done, model }, request) {
  if (start) {
    clearResult();
    result = { ...start, whole: start.events, request, model, text: request.text, reached: 0, events: 0, complete: false };
    result.files = { csv: ["\ufeff"], jsonl: [] }; // the mark tells Excel that the file is UTF-8
    noteAnswerFrom(model);
  } else if (passage) {
    view.append(passage);
    legend.add(passage.triggers);
    if (result.whole && passage.triggers.length > 0) {
      table.add(passage.triggers);
      $("events").hidden = false;
    }
    result.reached = passage.end;
    result.events += passage.triggers.length;
  } else if (file) {
    result.files[file.format].push(new Blob([file.text]));
  } else if (done) {
    offerDownload($("csv"), result.files.csv, "text/csv");
    offerDownload($("jsonl"), result.files.jsonl, "application/x-ndjson");
    legend.sort();
    result.complete = true;
  }
}

function offerDownload(link, pieces, type) {
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob(pieces, { type }));
}

async function findEvents() {
  const { text } = editor;
  if (tagging?.text === text) return;
  tagging?.controller.abort();
  const request = { text, controller: new AbortController() };
  tagging = request;
  showProblem(null);
  showStatus();
  try {
    for await (const part of api.tag(text, request.controller.signal)) {
      receive(part, request);
      showStatus();
    }
  } catch (error) {
    report(error);
  } finally {
    if (tagging === request) tagging = null;
    showStatus();
  }
}

function showInPanel(...content) {
  $("why").replaceChildren(...content);
  $("panel").classList.add("open");
  $("panel").scrollTop = 0;
}

const note = (text) => element("p.note", text);

async function explain({ word, trigger }) {
  explaining.abort();
  explaining = new AbortController();
  showInPanel(note("Asking the model why…"));
  view.reveal();
  try {
    const { words, model } = await api.explain(result.text, word.start, explaining.signal);
    showProblem(null);
    noteAnswerFrom(model);
    if (model === result.model) showInPanel(...describe(words, hueOf, trigger));
    else showInPanel(note("Another model made these highlights. Find events again to see the new model's reasons."));
  } catch (error) {
    if (error instanceof api.Problem) showInPanel(note("No explanation came. Choose the word again to retry."));
    report(error);
  }
}

function closeExplanation() {
  explaining.abort();
  if ($("panel").contains(document.activeElement)) view.focus();
  view.unchoose();
  $("why").replaceChildren();
  $("panel").classList.remove("open");
}

/** Notices, with no action of the user's, that the server is back or has another model. */
async function checkServer() {
  if (document.hidden || !(result || problem?.passing)) return;
  try {
    noteAnswerFrom(await api.currentModel());
  } catch (error) {
    if (!(error instanceof api.Problem)) throw error; // a Problem is shown when the user next asks for something
  }
}

$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  findEvents();
});
// The second click of a double click must not tag again, even if the first has had its answer.
$("find").addEventListener("click", (event) => {
  if (event.detail > 1) event.preventDefault();
});
$("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
});
$("edit").addEventListener("click", () => editor.expand());
$("clear").addEventListener("click", () => {
  tagging?.controller.abort();
  tagging = null;
  clearResult();
  editor.text = "";
  showProblem(null);
  showStatus();
  $("text").focus();
});
for (const button of document.querySelectorAll("[data-example]")) {
  button.addEventListener("click", () => {
    editor.text = examples[button.dataset.example];
    findEvents();
  });
}
$("close").addEventListener("click", closeExplanation);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeExplanation();
});
addEventListener("focus", checkServer);
setInterval(checkServer, checkEvery);
