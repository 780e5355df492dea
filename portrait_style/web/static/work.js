// Questions about the work, and the changes that can be made to it. Positions are shares of a picture's sides.

import { engineNamed } from "./catalogue.js";
import { edit, state } from "./state.js";

const uncorrected = () => ({ strokes: [], moves: [] });

export const newPhoto = (file) => ({ file, turns: 0, ...uncorrected(), retakes: [], painted: [], sitter: 0 });
export const currentPhoto = (work = state.work) => work.photos[work.current];
export const currentStyle = (work = state.work) => work.styles[work.engine];

/** Changes when the photo's pixels do. */
export const pixelsOf = (photo) => `${photo.file}/${photo.turns}`;

const holderOf = (control, work, engine) => work.settings[control.shared ? "shared" : engine];

export const settingOf = (control, work = state.work, engine = work.engine) =>
  holderOf(control, work, engine)[control.name] ?? control.default;

/** `{ avatar }`: whether it shows one face. */
export function frameOf(work = state.work, engine = work.engine) {
  const { controls, frames } = engineNamed(engine);
  const control = controls.find(({ name }) => name === "frame");
  return frames[settingOf(control, work, engine)];
}

/** Which picture the Regions view corrects. */
export const currentSubject = () => (engineNamed(state.work.engine).followsArtwork ? state.subject : "photo");

export const correctionsOf = (subject, work = state.work) =>
  subject === "photo" ? currentPhoto(work) : (work.artworks[currentStyle(work)] ?? uncorrected());

export function correct(subject, change) {
  edit((work) => {
    if (subject === "artwork") work.artworks[currentStyle(work)] ??= uncorrected();
    change(correctionsOf(subject, work));
  });
}

export function startOver(subject) {
  correct(subject, (picture) => Object.assign(picture, uncorrected(), subject === "photo" && { retakes: [] }));
}

export function changeSetting(control, value) {
  edit((work) => {
    holderOf(control, work, work.engine)[control.name] = value;
  }, !control.choices && control.name);
}

export function chooseStyle(engine, style) {
  edit((work) => {
    work.engine = engine;
    work.styles[engine] = style;
  });
}

export function addStyle(engine, file) {
  edit((work) => {
    work.ownStyles[engine].push(file);
    work.engine = engine;
    work.styles[engine] = file;
  });
}

/** The example gives way to the visitor's own photos. */
export function addPhotos(files) {
  edit((work) => {
    const kept = work.photos.filter((photo) => !state.files[photo.file].example);
    work.photos = [...kept, ...files.map(newPhoto)];
    work.current = kept.length;
  });
}

export function removePhoto() {
  edit((work) => {
    work.photos.splice(work.current, 1);
    work.current = Math.min(work.current, work.photos.length - 1);
  });
}

/** A quarter turn with the clock. Strokes turn too; faces are looked for afresh, so what refers to them goes. */
export function turnPhoto() {
  const turned = (stroke) => ({ ...stroke, points: stroke.points.map(([x, y]) => [1 - y, x]) });
  correct("photo", (photo) =>
    Object.assign(photo, newPhoto(photo.file), {
      turns: (photo.turns + 1) % 4,
      strokes: photo.strokes.map(turned),
      retakes: photo.retakes.map(turned),
    }),
  );
}

/** An avatar has one sitter. In a whole photo, the first click paints only that person, and more add or remove. */
export function choosePerson(face) {
  correct("photo", (photo) => {
    if (frameOf().avatar) photo.sitter = face;
    else if (photo.painted.includes(face)) photo.painted = photo.painted.filter((other) => other !== face);
    else photo.painted = [...photo.painted, face].sort((one, other) => one - other);
  });
}
