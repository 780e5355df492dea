// Groups of controls, within which the arrow keys move.

import { fill, make } from "./dom.js";

const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/** Fills `group` with a radio button for each option: `{ value, title, hint, picture, colour }`. */
export function drawRadios(group, options, chosen, choose) {
  fill(group, options.map((option) => option.value + option.title).join(), () =>
    options.map(({ value, title, hint = "", picture, colour = "none" }) =>
      make(
        "label",
        { title: hint, "--colour": colour },
        make("input", { type: "radio", name: group.id, value, onchange: () => choose(value) }),
        picture ? make("img", { src: picture, alt: "", draggable: false }) : "",
        make("span", {}, title),
      ),
    ),
  );
  for (const radio of group.querySelectorAll("input")) radio.checked = radio.value === String(chosen);
}

/** Radio buttons do this by themselves. */
export function moveWithinToolbars() {
  document.addEventListener("keydown", (event) => {
    const toolbar = event.target.closest("[role=toolbar]");
    if (!toolbar || !(event.key in STEPS)) return;
    event.preventDefault();
    const buttons = [...toolbar.querySelectorAll("button:enabled:not([hidden])")];
    buttons.at((buttons.indexOf(event.target) + STEPS[event.key]) % buttons.length).focus();
  });
}
