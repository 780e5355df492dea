// Guides: the pictures that steer the painting.

import { answer } from "../answers.js";
import { catalogue } from "../catalogue.js";
import { fill, make } from "../dom.js";
import { jobFor } from "../jobs.js";

const EXPLANATION = "Each patch comes from where the artwork's guides look most like the photo's";
const WITHOUT = `This picture is drawn without guides. Choose ${catalogue.engines[0].title} to see them.`;

const figure = ([name, src]) =>
  make(
    "figure",
    {},
    make("img", { src, alt: name }),
    make("figcaption", { className: "note" }, name.replace("-", ", ")),
  );

export function guidesView() {
  const element = make("div", { className: "guides" });

  function draw() {
    const { value, error } = answer("guides", jobFor());
    if (value || error) fill(element, value, () => Object.entries(value ?? {}).map(figure));
    return { error, caption: value && !element.children.length ? WITHOUT : EXPLANATION };
  }

  return { title: "Guides", element, draw };
}
