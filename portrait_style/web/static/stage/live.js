// Live: the camera, painted. A frame is sent only when the last has been answered, so the others are dropped.

import { assign, make } from "../dom.js";
import { liveJob } from "../jobs.js";
import { closeStream, openStream } from "../panels/camera.js";
import { beginLive, endLive, paintFrame } from "../server.js";
import { set, state } from "../state.js";

const LONGEST_SIDE = 640;
const QUALITY = 0.92;
const COUNTING_MS = 1000;
const PASSING_MS = 300; // Arrow keys that only pass over this view do not ask for the camera.
const NO_FACE = "No face in sight. Face the camera, in good light.";
const ENDED = "The camera was unplugged, or this page may no longer use it.";

function tell(changes) {
  if (Object.entries(changes).some(([name, value]) => state.live[name] !== value)) {
    set({ live: { ...state.live, ...changes } });
  }
}

/** Gives a function that waits until the video shows a frame that it has not waited for before. */
function newFrames(video, signal) {
  let arrive;
  let arrival;
  const expect = () => (arrival = new Promise((resolve) => (arrive = resolve)));
  function watch() {
    if (signal.aborted) return;
    video.requestVideoFrameCallback(() => {
      arrive();
      watch();
    });
  }
  expect();
  watch();
  signal.addEventListener("abort", () => arrive());
  return async () => {
    await arrival;
    signal.throwIfAborted();
    expect();
  };
}

function drawOn(canvas, picture, width, height) {
  const context = assign(canvas, { width, height }).getContext("2d", { willReadFrequently: true });
  context.clearRect(0, 0, width, height);
  context.drawImage(picture, 0, 0, width, height);
}

function captured(video, canvas) {
  const scale = Math.min(LONGEST_SIDE / Math.max(video.videoWidth, video.videoHeight), 1);
  drawOn(canvas, video, Math.round(scale * video.videoWidth), Math.round(scale * video.videoHeight));
  // Not toBlob, which waits for the page to be idle.
  const text = atob(canvas.toDataURL("image/jpeg", QUALITY).split(",")[1]);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

async function paintFrames(video, canvas, signal) {
  const nextFrame = newFrames(video, signal);
  const scratch = make("canvas");
  let begun = null;
  let counted = { since: performance.now(), frames: 0 };
  for (;;) {
    const job = JSON.stringify(liveJob());
    if (job !== begun) {
      tell({ waiting: true });
      await beginLive(job, signal);
      begun = job;
    }
    await nextFrame();
    const answer = await paintFrame(captured(video, scratch), signal);
    if (!answer) {
      begun = null;
      continue;
    }
    if (answer.picture) {
      const picture = await createImageBitmap(answer.picture);
      signal.throwIfAborted();
      drawOn(canvas, picture, picture.width, picture.height);
      picture.close();
      tell({ shape: canvas.width / canvas.height });
    }
    tell({ waiting: false, faceless: answer.faceless });
    const elapsed = performance.now() - counted.since;
    counted.frames++;
    if (elapsed > COUNTING_MS) {
      tell({ rate: Math.max(Math.round((1000 * counted.frames) / elapsed), 1) });
      counted = { since: performance.now(), frames: 0 };
    }
  }
}

export function liveView() {
  const video = make("video", { autoplay: true, muted: true, playsInline: true, "aria-label": "Camera" });
  const canvas = make("canvas", { role: "img", "aria-label": "The camera, painted" });
  const again = make("button", { type: "button", onclick: start }, "Try again");
  const element = make("div", { className: "pane live" }, make("div", {}, canvas, video), again);
  let running = null;

  async function start() {
    const controller = new AbortController();
    const { signal } = controller;
    running = controller;
    set({ live: { waiting: true } });
    let stream;
    try {
      await new Promise((resume) => setTimeout(resume, PASSING_MS));
      signal.throwIfAborted();
      stream = await openStream(LONGEST_SIDE);
      signal.throwIfAborted();
      signal.addEventListener("abort", () => closeStream(stream));
      stream.getVideoTracks()[0].onended = () => controller.abort(new Error(ENDED));
      video.srcObject = stream;
      await paintFrames(video, canvas, signal);
    } catch (error) {
      if (stream) closeStream(stream);
      if (running !== controller) return;
      leave();
      set({ live: { error: error.message } });
    }
  }

  function leave() {
    running?.abort();
    running = null;
    video.srcObject = null;
    canvas.width = 0;
    endLive();
    set({ live: null });
  }

  function draw() {
    if (!state.live) start();
    const { error, faceless, shape, rate } = state.live;
    assign(element, { "--shape": shape ?? 4 / 3, "data-painted": Boolean(shape) });
    element.firstChild.hidden = Boolean(error);
    again.hidden = !error;
    const caption = rate ? `${rate} frames a second. Nothing is recorded.` : "Waiting for the camera…";
    return { caption, error: error ?? (faceless ? NO_FACE : "") };
  }

  return { title: "Live", element, draw, leave };
}
