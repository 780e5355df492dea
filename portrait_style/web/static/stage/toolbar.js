// The tools of the view that is showing.

import { catalogue, engineNamed } from "../catalogue.js";
import { assign, find } from "../dom.js";
import { drawRadios } from "../groups.js";
import { set, state } from "../state.js";
import { correctionsOf, currentSubject, startOver } from "../work.js";
import { ZOOM_STEP } from "./keys.js";

const SUBJECTS = [
  { value: "photo", title: "Photo" },
  { value: "artwork", title: "Artwork" },
];

/** `shown()` gives the view. The function that this returns draws the toolbar, and gives the chosen tool's name. */
export function toolbar(shown) {
  const subject = () => (shown().correctsRegions ? currentSubject() : "photo");
  const width = find("#width input");
  width.oninput = () => set({ width: width.valueAsNumber });
  find("#reset").onclick = () => startOver(subject());
  find("#zoom-in").onclick = () => shown().zoom.by(ZOOM_STEP);
  find("#zoom-out").onclick = () => shown().zoom.by(1 / ZOOM_STEP);
  find("#zoom-fit").onclick = () => shown().zoom.fit();

  return () => {
    const { tools, correctsRegions } = shown();
    find("#tools").hidden = !tools;
    if (!tools) return undefined;
    const tool = tools().find(({ value }) => value === state.tools[state.view]) ?? tools()[0];
    drawRadios(find("#tool"), tools(), tool.value, (name) => set({ tools: { ...state.tools, [state.view]: name } }));
    drawRadios(find("#subject"), SUBJECTS, state.subject, (chosen) => set({ subject: chosen }));
    drawRadios(find("#swatches"), catalogue.regions, state.region, (region) => set({ region }));
    find("#tool").hidden = tools().length < 2;
    find("#subject").hidden = !(correctsRegions && engineNamed(state.work.engine).followsArtwork);
    find("#swatches").hidden = !(correctsRegions && tool.brush);
    find("#width").hidden = !tool.brush;
    assign(width, { value: `${state.width}`, "--filled": (state.width - width.min) / (width.max - width.min) });
    const { strokes, moves, retakes = [] } = correctionsOf(subject());
    find("#reset").ariaDisabled = !(strokes.length + moves.length + retakes.length);
    return tool.value;
  };
}
