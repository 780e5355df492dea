// The work as the server takes it. A job says all about its picture, so the preview, the command and the file agree.

import { engineNamed } from "./catalogue.js";
import { state } from "./state.js";
import { currentPhoto, currentSubject, frameOf, settingOf } from "./work.js";

export function jobFor({ photo = currentPhoto(), engine = state.work.engine, style = state.work.styles[engine] } = {}) {
  const { work } = state;
  const { controls, followsArtwork } = engineNamed(engine);
  const { avatar } = frameOf(work, engine);
  const settings = { engine, size: work.size, seed: work.seed, faces: photo.painted };
  if (avatar) settings.faces = photo.sitter ? [photo.sitter] : [];
  for (const control of controls) {
    const value = settingOf(control, work, engine);
    if (value !== control.default && (!control.needs || settings[control.needs])) settings[control.name] = value;
  }
  const { file, turns, strokes, moves } = photo;
  const retakes = photo.retakes.map(({ width, points }) => ({ width, points }));
  const artwork = followsArtwork ? work.artworks[style] : undefined;
  return { photo: { file, turns, strokes, moves, retakes }, style, artwork, settings };
}

/** Everyone in sight is painted, at the camera's size. */
export function liveJob() {
  const { style, artwork, settings } = jobFor();
  return { photo: photoJob(), style, artwork, settings: { ...settings, size: null, faces: [] } };
}

export function photoJob() {
  const { file, turns } = currentPhoto();
  return { file, turns };
}

/** Without the strokes, which the page draws itself, nor anything else that the regions do not depend on. */
export function regionsJob() {
  const { photo, style, artwork, settings } = jobFor();
  const { engine, frame, faces } = settings;
  const moves = currentSubject() === "photo" ? photo.moves : [];
  return {
    photo: { ...photoJob(), moves },
    style,
    artwork: { moves: artwork?.moves },
    settings: { engine, frame, faces },
  };
}
