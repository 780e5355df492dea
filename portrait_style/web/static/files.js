// Takes in files that are chosen, dropped or pasted. They go to the server as they are, and it reads them.

import { addressOf, catalogue } from "./catalogue.js";
import { assign, find } from "./dom.js";
import { randomId, upload } from "./server.js";
import { set, state } from "./state.js";
import { addPhotos, addStyle, newPhoto } from "./work.js";

let reading = Promise.resolve();

/** Settles once every file given so far is part of the work, or has been refused. */
export const allRead = () => reading;

/** For a picture that has no file yet. The name is new, so that a browser saves it under that very name. */
export const named = (blob, stem) => new File([blob], `${stem}-${randomId(2)}.${blob.type.split("/")[1] ?? "png"}`);

async function read(file, details) {
  const { name, size } = file;
  if (size > catalogue.uploadLimit) {
    throw new Error(`${name}: over the upload limit of ${catalogue.uploadLimit / 1e6} MB`);
  }
  // A copy, since the file on the disk may change before the server needs it again.
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error(`${name}: this is a folder, or cannot be read`);
  });
  const kept = { id: randomId(), name, blob: new Blob([bytes]), ...details };
  set({ files: { ...state.files, [kept.id]: { ...kept, thumbnail: await upload(kept) } } });
  return kept.id;
}

function takeIn(files, details, use) {
  if (!files.length) return;
  set({ reading: [...state.reading, ...files.map((file) => file.name)], problem: "" });
  reading = reading.then(async () => {
    const ids = [];
    const problems = [];
    for (const file of files) {
      await read(file, details).then(
        (id) => ids.push(id),
        (error) => problems.push(error.message),
      );
    }
    if (ids.length) use(ids);
    set({ reading: state.reading.slice(files.length), problem: problems.join("\n") });
  });
}

export function takePhotos(files) {
  const isStyle = (file) => file.name.toLowerCase().endsWith(catalogue.styleSuffix);
  takeStyles(files.filter(isStyle));
  takeIn(
    files.filter((file) => !isStyle(file)),
    {},
    addPhotos,
  );
}

export function takeStyles(files) {
  const { engine } = state.work;
  takeIn(files, { engine }, (ids) => {
    for (const id of ids) addStyle(engine, id);
  });
}

/** The page begins with it, so it is no step to undo. */
export async function takeExample() {
  const blob = await (await fetch(addressOf(catalogue.example))).blob();
  const id = await read(new File([blob], catalogue.example), { example: true });
  set({ work: { ...state.work, photos: [newPhoto(id)] } });
}

export function pick(take, { fromCamera = false } = {}) {
  const picker = find("#picker");
  assign(picker, { value: "", multiple: !fromCamera, accept: fromCamera ? "image/*" : "" });
  picker.toggleAttribute("capture", fromCamera);
  picker.onchange = () => take([...picker.files]);
  picker.click();
}

export function acceptDropsAndPastes() {
  const zoneOf = (event) => (event.target.closest?.("#gallery") ? "artwork" : "photo");
  const hideZones = () => delete document.body.dataset.dropping;
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    if (event.dataTransfer.types.includes("Files")) document.body.dataset.dropping = zoneOf(event);
  });
  document.addEventListener("dragleave", (event) => event.relatedTarget || hideZones());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    hideZones();
    (zoneOf(event) === "artwork" ? takeStyles : takePhotos)([...event.dataTransfer.files]);
  });
  document.addEventListener("paste", (event) => {
    // Browsers call every copied picture "image".
    takePhotos(
      [...event.clipboardData.files].map((file) => (/^image\.\w+$/.test(file.name) ? named(file, "pasted") : file)),
    );
  });
}
