// The server's answers, by their question. Drawing the page asks for what it lacks; nothing else starts a painting.
// An answer is found only by the very job that it answers, so a late one cannot be taken for a newer one.

import { ask } from "./server.js";
import { set, state } from "./state.js";

const MOST_CHARACTERS = 100e6;

const answers = new Map(); // The one used longest ago comes first.
let wanted = new Map();
let running = null;

/** `{ value }` or `{ error }`, or `{}` until the answer has come. */
export function answer(kind, job) {
  const key = JSON.stringify([kind, job]);
  wanted.set(key, { kind, job });
  const known = answers.get(key);
  answers.delete(key);
  // A failure is tried again after any edit.
  if (!known || (known.error && known.work !== state.work)) return {};
  answers.set(key, known);
  return known;
}

/** After drawing: asks for the first answer that was missed, and gives up one that is no longer wanted. */
export function fetchWanted() {
  if (running && !wanted.has(running.key)) {
    running.controller.abort();
    running = null;
  }
  const missing = [...wanted].find(([key]) => !answers.has(key));
  if (missing && !running) start(missing[0], missing[1]);
  forgetOldest();
  wanted = new Map();
  return Boolean(missing);
}

async function start(key, { kind, job }) {
  const controller = new AbortController();
  const { signal } = controller;
  running = { key, controller };
  set({ progress: 0 });
  const known = await ask(kind, job, { signal, onProgress: (progress) => set({ progress }) }).then(
    (value) => ({ value, job, weight: key.length + JSON.stringify(value).length }),
    (error) => ({ error: error.message, work: state.work, weight: key.length }),
  );
  if (signal.aborted) return;
  answers.set(key, known);
  running = null;
  set();
}

function forgetOldest() {
  let weight = [...answers.values()].reduce((sum, known) => sum + known.weight, 0);
  for (const [key, known] of answers) {
    if (weight <= MOST_CHARACTERS || wanted.has(key)) return;
    answers.delete(key);
    weight -= known.weight;
  }
}
