// A control for each setting that the server lists for the chosen engine.

import { catalogue, engineNamed } from "../catalogue.js";
import { assign, clamp, fill, find, make } from "../dom.js";
import { drawRadios } from "../groups.js";
import { state } from "../state.js";
import { changeSetting, settingOf } from "../work.js";

const MOST_SEGMENTS = 4;

const row = ({ title, hint }, beside, ...below) =>
  make("div", { className: "setting", title: hint }, make("div", { className: "heading" }, title, beside), ...below);

function segments(control) {
  const id = `setting-${control.name}`;
  const group = make("div", { id, className: "segments", role: "radiogroup", "aria-label": control.title });
  const show = (value) => drawRadios(group, control.choices, value, (chosen) => changeSetting(control, chosen));
  return { element: row(control, "", group), show };
}

function menu(control) {
  const { choices, title } = control;
  const select = make("select", { "aria-label": title }, ...choices.map((choice) => make("option", {}, choice.title)));
  select.onchange = () => changeSetting(control, choices[select.selectedIndex].value);
  const show = (value) => assign(select, { selectedIndex: choices.findIndex((choice) => choice.value === value) });
  return { element: row(control, select), show };
}

/** With a slider, unless the setting may be left empty. */
function number(control) {
  const { low, high, step, title } = control;
  const optional = control.default === null;
  const limits = { min: low, max: high, "aria-label": title };
  const box = make("input", { type: "number", ...limits, step: "any", placeholder: optional ? "Auto" : "" });
  const slider = make("input", { type: "range", ...limits, step });
  let shown;

  const fillTrack = () => assign(slider, { "--filled": (slider.value - low) / (high - low) });
  function show(value) {
    // Only a new value is written, so that what is being typed or dragged stays.
    if (value === shown) return;
    shown = value;
    if (box.valueAsNumber !== value) box.value = value ?? "";
    slider.value = value;
    fillTrack();
  }
  slider.oninput = () => {
    box.value = slider.value;
    fillTrack();
  };
  slider.onchange = () => changeSetting(control, slider.valueAsNumber);
  box.oninput = ({ inputType }) => {
    // What is left on the way to an empty box is no choice.
    if (box.value && box.checkValidity() && !inputType?.startsWith("delete")) changeSetting(control, box.valueAsNumber);
  };
  box.onchange = () => box.value && changeSetting(control, clamp(box.valueAsNumber, low, high));
  box.onblur = () => {
    if (optional && !box.value) changeSetting(control, null);
    box.value = settingOf(control) ?? "";
  };
  const track = make("div", { className: "track note" }, `${low}`, slider, `${high}`);
  return { element: row(control, box, optional ? "" : track), show };
}

function build(control) {
  const kind = control.choices ? (control.choices.length > MOST_SEGMENTS ? menu : segments) : number;
  return { control, ...kind(control) };
}

export function settingsPanel() {
  const built = new Map(catalogue.engines.map((engine) => [engine, engine.controls.map(build)]));

  return () => {
    const engine = engineNamed(state.work.engine);
    const settings = built.get(engine);
    const elements = (rare) => settings.filter(({ control }) => control.rare === rare).map(({ element }) => element);
    fill(find("#settings"), engine, () => elements(false));
    fill(find("#more-settings"), engine, () => elements(true));
    for (const { control, element, show } of settings) {
      const needed = engine.controls.find(({ name }) => name === control.needs);
      element.hidden = Boolean(needed) && !settingOf(needed);
      show(settingOf(control));
    }
  };
}
