// Regions: what was taken for hair, skin and so on, to be corrected beside the painting that comes of it.

import { answer } from "../answers.js";
import { catalogue } from "../catalogue.js";
import { assign, make, showPicture } from "../dom.js";
import { photoJob, regionsJob } from "../jobs.js";
import { state } from "../state.js";
import { correct, correctionsOf, currentPhoto, currentStyle, currentSubject, pixelsOf } from "../work.js";
import { brush, strokeLayer } from "./brush.js";
import { drawLandmarks, landmarkTool, placed } from "./landmarks.js";
import { result } from "./result.js";
import { picture, viewport } from "./viewport.js";

const TOOLS = [
  { value: "brush", title: "Brush", hint: "Pick a region's colour, and brush over what is wrong", brush: true },
  { value: "landmarks", title: "Landmarks", hint: "Drag a point to where it belongs; zoom in to tell them apart" },
  { value: "pan", title: "Pan", hint: "Drag an enlarged picture" },
];

function toolFor(name, subject, landmarks) {
  const add = (list) => (item) => correct(subject, (corrections) => corrections[list].push(item));
  if (name === "brush") return brush({ region: state.region }, add("strokes"));
  return name === "landmarks" ? landmarkTool(landmarks, add("moves")) : null;
}

export function regionsView() {
  const [original, regions, painted] = [picture(""), picture("Its regions"), picture("Result")];
  const strokes = strokeLayer(({ region }) => catalogue.regions.find(({ value }) => value === region).colour);
  const overlay = make("div", { className: "overlay" }, regions, strokes.element);
  const points = make("div", { className: "landmarks" });
  const editor = viewport("The regions", [original, overlay, points]);
  const outcome = viewport("The painting", [painted]);
  let latest = {};

  function drawEditor(tool) {
    const subject = currentSubject();
    const space = subject === "photo" ? pixelsOf(currentPhoto()) : currentStyle();
    const { value, error } = answer(`regions/${subject}`, regionsJob());
    if (value) latest = { space, value };
    const standIn = subject === "photo" ? answer("photo", photoJob()).value : undefined;
    const found = latest.space === space ? latest.value : standIn;
    const corrections = correctionsOf(subject);
    const landmarks = tool === "landmarks" ? placed(found?.faces ?? [], corrections.moves) : [];

    editor.show(space, found?.shape ?? 1, found && toolFor(tool, subject, landmarks));
    editor.zoom.focus = found?.faces[0]?.middle;
    showPicture(assign(original, { alt: `The ${subject}` }), found?.picture);
    showPicture(regions, found?.regions);
    overlay.classList.toggle("faint", tool === "landmarks");
    strokes.draw(found ? corrections.strokes : [], found?.shape ?? 1);
    drawLandmarks(points, landmarks, corrections.moves);
    return error;
  }

  function draw(tool) {
    const editorError = drawEditor(tool);
    const { painting, space, job, error } = result(outcome.zoom);
    outcome.show(space, painting?.shape ?? 1);
    showPicture(painted, job && painting.picture);
    return { error: error ?? editorError, caption: TOOLS.find(({ value }) => value === tool).hint };
  }

  const element = make("div", { className: "pair" }, editor.element, outcome.element);
  return { title: "Regions", element, zoom: editor.zoom, tools: () => TOOLS, correctsRegions: true, draw };
}
