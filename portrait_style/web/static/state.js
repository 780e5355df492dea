// The page's one state. Everything on the screen is drawn from it, and every request is made from it.

import { catalogue } from "./catalogue.js";

const MOST_STEPS = 500;
const MERGING_MS = 1000;

const byEngine = (make) => Object.fromEntries(catalogue.engines.map((engine) => [engine.name, make(engine)]));

export const state = {
  // All that decides a picture, as plain data. Only `edit` changes it, so all of it can be undone.
  work: {
    photos: [],
    current: 0,
    engine: catalogue.engines[0].name,
    styles: byEngine((engine) => engine.styles[0].name), // A built-in name, or the id of a file.
    ownStyles: byEngine(() => []),
    artworks: {}, // Corrections, by style.
    settings: { shared: {}, ...byEngine(() => ({})) },
    seed: 0,
    size: null,
    format: catalogue.formats[0].value,
  },
  past: [],
  future: [],
  files: {}, // By id. They stay here, so that a server that has lost one can be sent it again.

  view: "compare",
  tools: { compare: "compare", regions: "brush" }, // By view.
  subject: "photo",
  region: catalogue.firstRegion,
  width: 0.04,
  divider: 0.25,
  zooms: {}, // By the picture that is looked at.
  stroke: null, // The one being drawn.
  move: null, // Of the landmark being dragged.
  live: null, // What the live view has to tell, while it is showing.

  reading: [], // Names of files.
  progress: 0,
  downloads: [],
  saved: null,
  problem: "",
  offline: false,
};

let draw = () => {};
let drawing = false;
let lastEdit = {};

export function drawWith(drawPage) {
  draw = drawPage;
}

export function set(changes = {}) {
  Object.assign(state, changes);
  if (drawing) return;
  drawing = true;
  queueMicrotask(() => {
    drawing = false;
    draw();
  });
}

/** `change` alters a copy of the work. Quick edits of one `kind`, such as typed digits, are undone together. */
export function edit(change, kind) {
  const work = structuredClone(state.work);
  change(work);
  if (JSON.stringify(work) === JSON.stringify(state.work)) return set();
  const merged = kind && kind === lastEdit.kind && performance.now() - lastEdit.time < MERGING_MS;
  lastEdit = { kind, time: performance.now() };
  set({ work, past: merged ? state.past : [...state.past, state.work].slice(-MOST_STEPS), future: [], problem: "" });
}

function step(from, to) {
  if (!state[from].length) return;
  lastEdit = {};
  set({ work: state[from].at(-1), [from]: state[from].slice(0, -1), [to]: [...state[to], state.work], problem: "" });
}

export const undo = () => step("past", "future");
export const redo = () => step("future", "past");
