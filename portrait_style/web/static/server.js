// Talks to the server. A request outlasts a lost network, a full queue and a restart: it is simply made again.

import { addressOf } from "./catalogue.js";
import { set, state } from "./state.js";

const RETRY_MS = 700;
const PROGRESS_MS = 300;
const NOT_BEGUN = 409;
const GONE = 410;
const BUSY = 503;
const UNREACHED = [408, 502, 504]; // An upload that stalled, or a proxy without its server.

export const randomId = (bytes = 8) =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join("");

const secret = { "X-Visit": randomId(32) };

async function attempt(path, options) {
  try {
    const response = await fetch(addressOf(path), { ...options, headers: { ...secret, ...options.headers } });
    // The body too, since the line may be cut halfway through it.
    const body = await response.blob();
    return UNREACHED.includes(response.status) ? null : { response, body };
  } catch {
    options.signal?.throwIfAborted();
    return null;
  }
}

async function send(path, options) {
  for (;;) {
    const reply = await attempt(path, options);
    if (state.offline !== !reply) set({ offline: !reply });
    if (!reply || reply.response.status === BUSY) {
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    } else if (reply.response.ok || reply.response.status === NOT_BEGUN) {
      return reply;
    } else {
      const { detail = "The studio refused that.", file } = await json(reply).catch(() => ({}));
      if (reply.response.status !== GONE || !state.files[file]) throw new Error(detail);
      await upload(state.files[file], options.signal);
    }
  }
}

const json = async ({ body }) => JSON.parse(await body.text());

async function run(kind, job, { signal, onProgress }) {
  const ticket = randomId();
  let running = true;
  async function poll() {
    const reply = running && (await attempt(`page/progress/${ticket}`, {}));
    const share = reply?.response?.ok ? await json(reply) : 0;
    if (!running) return;
    onProgress?.(share);
    setTimeout(poll, PROGRESS_MS);
  }
  setTimeout(poll, PROGRESS_MS);
  try {
    const headers = { "Content-Type": "application/json", "X-Ticket": ticket };
    return await send(`page/${kind}`, { method: "POST", body: JSON.stringify(job), headers, signal });
  } finally {
    running = false;
  }
}

/** Gives the file's thumbnail. With an `engine`, the file is a style. */
export async function upload({ id, name, engine, blob }, signal) {
  const query = new URLSearchParams(engine ? { name, engine } : { name });
  return json(await send(`page/files/${id}?${query}`, { method: "PUT", body: blob, signal }));
}

export const ask = async (kind, job, options) => json(await run(kind, job, options));

export async function askForFile(kind, job, options) {
  const { response, body } = await run(kind, job, options);
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  return { name, blob: body };
}

function forget(path) {
  fetch(addressOf(path), { method: "DELETE", headers: secret, keepalive: true }).catch(() => {});
}

export function beginLive(job, signal) {
  return send("page/live", { method: "POST", body: job, headers: { "Content-Type": "application/json" }, signal });
}

/** `{ picture, faceless }`, with no picture before the first face; or null if the live view has to begin again. */
export async function paintFrame(frame, signal) {
  const { response, body } = await send("page/live/frame", { method: "POST", body: frame, signal });
  if (response.status === NOT_BEGUN) return null;
  return { picture: body.size ? body : null, faceless: response.headers.get("X-Faces") === "0" };
}

export const leave = () => forget("page/visit");
export const endLive = () => forget("page/live");
