// The engines, and the chosen engine's styles.

import { catalogue, engineNamed } from "../catalogue.js";
import { find } from "../dom.js";
import { pick, takeStyles } from "../files.js";
import { drawRadios } from "../groups.js";
import { state } from "../state.js";
import { chooseStyle, currentStyle } from "../work.js";

/** The built-in ones and then the visitor's own, as options for `drawRadios`. */
export function stylesOf(engine) {
  const builtin = engineNamed(engine).styles.map(({ name, title, description }) => ({
    value: name,
    title,
    hint: description,
    picture: `page/thumbnails/${name}`,
  }));
  const own = state.work.ownStyles[engine].map((id) => {
    const { name, thumbnail } = state.files[id];
    return { value: id, title: name, hint: name, picture: thumbnail };
  });
  return [...builtin, ...own];
}

export function stylesPanel() {
  const engines = catalogue.engines.map(({ name, title }) => ({ value: name, title }));
  find("#own").onclick = () => pick(takeStyles);

  return () => {
    const { engine } = state.work;
    drawRadios(find("#engines"), engines, engine, (chosen) => chooseStyle(chosen, state.work.styles[chosen]));
    drawRadios(find("#styles"), stylesOf(engine), currentStyle(), (style) => chooseStyle(state.work.engine, style));
  };
}
