// Saves pictures. Each click gets the picture of that moment, however the work changes while it is painted.

import { archive } from "./archive.js";
import { make } from "./dom.js";
import { allRead } from "./files.js";
import { jobFor } from "./jobs.js";
import { askForFile, randomId } from "./server.js";
import { set, state } from "./state.js";
import { currentPhoto } from "./work.js";

let queue = Promise.resolve();

export const downloadJob = (photo) => ({ ...jobFor({ photo }), format: state.work.format });

export function save({ name, blob }) {
  if (state.saved) setTimeout(URL.revokeObjectURL, 60_000, state.saved.address);
  const address = URL.createObjectURL(blob);
  make("a", { href: address, download: name }).click();
  set({ saved: { name, address, bytes: blob.size } });
}

/** `produce({ signal, onProgress })` gives `{ name, blob }`. A second click for the same `request` adds nothing. */
export function enqueue(title, request, produce) {
  const key = JSON.stringify([title, request]);
  if (state.downloads.some((download) => download.key === key)) return;
  const controller = new AbortController();
  const { signal } = controller;
  const download = { id: randomId(), key, title, progress: 0, cancel: () => controller.abort() };
  const remove = () => set({ downloads: state.downloads.filter((other) => other !== download) });
  const onProgress = (progress) => {
    download.progress = progress;
    set();
  };
  signal.onabort = remove;
  set({ downloads: [...state.downloads, download] });
  queue = queue
    .then(() => produce({ signal, onProgress }))
    .then((file) => signal.aborted || save(file))
    .catch((error) => signal.aborted || set({ problem: error.message }))
    .finally(remove);
}

export async function downloadPicture() {
  await allRead();
  const job = downloadJob(currentPhoto());
  enqueue(`Painting ${state.files[job.photo.file].name}`, job, (options) => askForFile("download", job, options));
}

export async function downloadAll() {
  await allRead();
  const jobs = state.work.photos.map(downloadJob);
  enqueue(`Painting ${jobs.length} photos`, jobs, async ({ signal, onProgress }) => {
    const files = new Map();
    const problems = [];
    for (const [done, job] of jobs.entries()) {
      await askForFile("download", job, {
        signal,
        onProgress: (share) => onProgress((done + share) / jobs.length),
      }).then(
        ({ name, blob }) => files.set(files.has(name) ? `${done + 1}-${name}` : name, blob),
        (error) => problems.push(error.message),
      );
      signal.throwIfAborted();
    }
    if (!files.size) throw new Error(problems.join("\n"));
    if (problems.length) set({ problem: ["Left out of the archive:", ...problems].join("\n") });
    return { name: "portraits.zip", blob: await archive(files) };
  });
}
