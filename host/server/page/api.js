// Calls the server (see openapi.json), and turns its failures into plain messages.

/** A failure whose message is for the user. */
export class Problem extends Error {
  /** A passing problem is over as soon as the server answers again. */
  constructor(message, { passing = false } = {}) {
    super(message);
    this.passing = passing;
  }
}

const passingProblems = {
  408: "The text took too long to reach the server. Try again.",
  429: "The server is busy. Try again in a moment.",
};

async function problemOf(response) {
  if (response.status === 413) {
    return new Problem("This text is too long for the server. Tag it in parts, or use “evoke predict”.");
  }
  if (response.status in passingProblems) return new Problem(passingProblems[response.status], { passing: true });
  const { error } = await response.json(); // a proxy's page of HTML fails here, as a server that is down
  return new Problem(sentence(error), { passing: response.status === 503 });
}

function sentence(message) {
  return `${message[0].toUpperCase()}${message.slice(1)}.`;
}

function unreachable() {
  return new Problem("The server is not answering. Check that “evoke serve” is still running.", { passing: true });
}

/** Waits for a step that uses the network. It throws a Problem, or the reason of an aborted signal. */
async function overNetwork(step, signal) {
  try {
    return await step;
  } catch (error) {
    signal?.throwIfAborted();
    throw error instanceof Problem ? error : unreachable();
  }
}

async function request(path, { text, signal } = {}) {
  const options = { signal };
  if (text !== undefined) {
    options.method = "POST";
    options.headers = { "Content-Type": "application/json" };
    options.body = JSON.stringify({ text });
  }
  const response = await overNetwork(fetch(path, options), signal);
  if (!response.ok) throw await overNetwork(problemOf(response), signal);
  return response;
}

const modelOf = (response) => response.headers.get("Evoke-Model");

/** Returns the id of the model that is being served. */
export async function currentModel() {
  const { id } = await overNetwork((await request("v1/model")).json());
  return id;
}

/** Returns the explanations of the word at an offset and of the rest of its trigger, and the model's id. */
export async function explain(text, offset, signal) {
  const response = await request(`v1/explain?at=${offset}`, { text, signal });
  const { words } = await overNetwork(response.json(), signal);
  return { words, model: modelOf(response) };
}

async function* linesOf(response, signal) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { value, done } = await overNetwork(reader.read(), signal);
    if (done) return;
    const lines = value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    yield* lines;
  }
}

/** The milliseconds for which answers are handled before the browser gets a turn to draw and take input. */
const longestTurn = 20;

/** Tags a text. It yields {start, model}, each {passage}, each piece of a {file}, and last {done}. */
export async function* tag(text, signal) {
  const response = await request("v1/passages", { text, signal });
  let turnBegan = performance.now();
  for await (const line of linesOf(response, signal)) {
    if (performance.now() - turnBegan > longestTurn) {
      await new Promise((resolve) => setTimeout(resolve));
      turnBegan = performance.now();
    }
    signal.throwIfAborted();
    const part = JSON.parse(line);
    if (part.error) throw new Problem(sentence(part.error));
    yield { ...part, model: modelOf(response) };
    if (part.done) return;
  }
  throw unreachable();
}
