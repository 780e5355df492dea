// The photo that is worked on, and a strip of all of them.

import { assign, find, showPicture } from "../dom.js";
import { pick, takePhotos } from "../files.js";
import { drawRadios } from "../groups.js";
import { edit, state } from "../state.js";
import { currentPhoto, removePhoto, turnPhoto } from "../work.js";
import { openCamera } from "./camera.js";

export function photosPanel() {
  find("#choose").onclick = () => pick(takePhotos);
  find("#take").onclick = openCamera;
  find("#turn").onclick = turnPhoto;
  find("#remove").onclick = removePhoto;

  return () => {
    const { photos, current } = state.work;
    const { name, thumbnail } = state.files[currentPhoto().file];
    assign(find("#photo"), { "--turns": currentPhoto().turns });
    assign(find("#photo strong"), { textContent: state.reading.length ? `Reading ${state.reading[0]}…` : name });
    showPicture(find("#photo img"), thumbnail);

    find("#strip").hidden = photos.length < 2;
    const options = photos.map(({ file }) => {
      const { name, thumbnail } = state.files[file];
      return { value: file, title: name, hint: name, picture: thumbnail };
    });
    drawRadios(find("#photos"), options, photos[current].file, (file) =>
      edit((work) => {
        work.current = work.photos.findIndex((photo) => photo.file === file);
      }),
    );
    for (const [index, label] of [...find("#photos").children].entries()) {
      assign(label, { "--turns": photos[index].turns });
    }
  };
}
