// Both engines, and Every style: the photo in several styles, any of which can be chosen.

import { answer } from "../answers.js";
import { catalogue } from "../catalogue.js";
import { assign, fill, find, make, showPicture } from "../dom.js";
import { jobFor } from "../jobs.js";
import { stylesOf } from "../panels/styles.js";
import { set, state } from "../state.js";
import { chooseStyle, currentPhoto, currentStyle, pixelsOf } from "../work.js";
import { picture } from "./viewport.js";

const everyStyle = () =>
  catalogue.engines.flatMap((engine) => stylesOf(engine.name).map((style) => ({ engine, style })));

const tile = ({ engine, style }) =>
  make(
    "label",
    { className: "tile", ondblclick: () => set({ view: "compare" }) },
    make("input", { type: "radio", name: "tile", onchange: () => chooseStyle(engine.name, style.value) }),
    make("div", {}, picture(""), make("p", { className: "problem" })),
    make("span", { className: "note" }, `${engine.title}: ${style.title}`),
  );

function tilesView(title, kind, className, listed) {
  const element = make("div", { className, role: "radiogroup", "aria-label": title });

  function draw() {
    const tiles = listed();
    fill(element, [pixelsOf(currentPhoto()), ...tiles.map(({ style }) => style.value)].join(), () => tiles.map(tile));
    for (const [index, { engine, style }] of tiles.entries()) {
      const label = element.children[index];
      const { value, error } = answer(kind, jobFor({ engine: engine.name, style: style.value }));
      find("input", label).checked = engine.name === state.work.engine && style.value === currentStyle();
      if (value || error) showPicture(find("img", label), value?.picture);
      assign(find(".problem", label), { textContent: error ?? "" });
      label.classList.toggle("waiting", !value && !error);
    }
    return { caption: "Click a picture to choose its style, or twice to see it large" };
  }

  return { title, element, draw };
}

export const bothEnginesView = () =>
  tilesView("Both engines", "preview", "pair", () =>
    everyStyle().filter(({ engine, style }) => style.value === state.work.styles[engine.name]),
  );

export const everyStyleView = () => tilesView("Every style", "tile", "tiles", everyStyle);
