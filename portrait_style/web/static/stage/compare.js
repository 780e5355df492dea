// Before and after: the photo and its painting, with a divider between them.

import { answer } from "../answers.js";
import { assign, clamp, make, showPicture } from "../dom.js";
import { photoJob } from "../jobs.js";
import { drawFaces } from "../panels/people.js";
import { set, state } from "../state.js";
import { currentPhoto } from "../work.js";
import { strokeLayer } from "./brush.js";
import { result } from "./result.js";
import { retakeTool } from "./retakes.js";
import { picture, viewport } from "./viewport.js";

const HANDLE_PIXELS = 24;
const TOOLS = [
  { value: "compare", title: "Compare", hint: "Drag the divider, or pan an enlarged picture" },
  {
    value: "retake",
    title: "Retake a spot",
    hint: "Brush over a spot for another take of just that spot",
    brush: true,
  },
];

/** In an enlarged picture only the divider itself is dragged, and the rest pans. */
function dividerTool(window) {
  function begin([x], zoom) {
    const { left, width } = window.getBoundingClientRect();
    const { divider } = state;
    if (zoom.now.scale > 1 && Math.abs(x - left - divider * width) > HANDLE_PIXELS) return null;
    return {
      move: ([to]) => set({ divider: clamp((to - left) / width, 0, 1) }),
      cancel: () => set({ divider }),
    };
  }
  return { begin };
}

export function compareView() {
  const [after, before] = [picture("Result"), picture("Photo")];
  const retakes = strokeLayer(() => "#fff");
  const faces = make("div", { className: "faces", "aria-hidden": true });
  const range = make("input", {
    type: "range",
    "aria-label": "Divider",
    oninput: () => set({ divider: range.value / 100 }),
  });
  const divider = make("div", { className: "divider" }, range);
  const earlier = make("div", { className: "before" }, make("div", { className: "sheet" }, before));
  const pane = viewport("The painting", [after, retakes.element, faces], [earlier, divider]);

  function draw(tool) {
    const { painting, space, job, error } = result(pane.zoom);
    const comparing = Boolean(job) && tool === "compare";
    const shape = painting?.shape ?? 1;
    pane.show(space, shape, job && (comparing ? dividerTool(pane.window) : retakeTool(painting)));
    showPicture(assign(after, { alt: job ? "Result" : "Unpainted photo" }), painting?.picture);
    showPicture(before, painting?.before);
    for (const part of [earlier, divider]) part.hidden = !comparing;
    assign(pane.window, { "--divider": state.divider });
    range.value = state.divider * 100;

    // A retake's stroke shows until the painting has it.
    const waiting = job ? currentPhoto().retakes.slice(job.photo.retakes.length) : [];
    retakes.draw(
      waiting.map(({ drawn }) => drawn),
      shape,
    );
    const people = answer("photo", photoJob()).value?.faces ?? [];
    pane.zoom.focus = painting?.places ? null : people[0]?.middle;
    drawFaces(faces, comparing && !painting.places && people.length > 1 ? people : [], { tabIndex: -1 });

    const hint = tool === "retake" ? TOOLS[1].hint : painting?.fullSize?.join(" × ").concat(" pixels");
    return { error, caption: [...(painting?.notes ?? []), hint].join("\n") };
  }

  return { title: "Before and after", element: pane.element, zoom: pane.zoom, tools: () => TOOLS, draw };
}
