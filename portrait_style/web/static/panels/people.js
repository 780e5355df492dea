// Who is painted, or whose avatar it is, in a photo of several people.

import { answer } from "../answers.js";
import { assign, fill, find, make, showPicture } from "../dom.js";
import { photoJob } from "../jobs.js";
import { choosePerson, correct, currentPhoto, frameOf, pixelsOf } from "../work.js";

/** Puts a button over each face. `layer` covers the photo. */
export function drawFaces(layer, faces, properties = {}) {
  const photo = currentPhoto();
  fill(layer, `${pixelsOf(photo)}/${faces.length}`, () =>
    faces.map(({ middle: [x, y], across }, face) =>
      make("button", {
        type: "button",
        className: "face",
        "aria-label": `Person ${face + 1}`,
        title: "Choose this person",
        onclick: () => choosePerson(face),
        "--x": x,
        "--y": y,
        "--across": across,
        ...properties,
      }),
    ),
  );
  for (const [face, button] of [...layer.children].entries()) {
    button.ariaPressed = frameOf().avatar ? photo.sitter === face : photo.painted.includes(face);
  }
}

export function peoplePanel() {
  const panel = find("#people");
  const everyone = find(".heading button", panel);
  everyone.onclick = () => correct("photo", (photo) => photo.painted.splice(0));

  return () => {
    const { value } = answer("photo", photoJob());
    panel.hidden = !(value?.faces.length > 1);
    if (panel.hidden) return;
    const { avatar } = frameOf();
    assign(find(".heading span", panel), {
      textContent: avatar ? "Whose avatar? Click a person" : "Who is painted? Click a person",
    });
    assign(everyone, { hidden: avatar, "aria-pressed": !currentPhoto().painted.length });
    assign(find(".crowd", panel), { "--shape": value.shape });
    showPicture(find("img", panel), value.picture);
    drawFaces(find("[role=toolbar]", panel), value.faces);
  };
}
