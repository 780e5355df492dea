// The painting that a view shows: the latest that there is of this photo, and in full detail once it is enlarged.

import { answer } from "../answers.js";
import { jobFor, photoJob } from "../jobs.js";
import { state } from "../state.js";
import { currentPhoto, pixelsOf } from "../work.js";

const BLURRY_ENLARGEMENT = 1.5;

let latest = null;

/** Gives `{ painting, job, error }`. Until there is a painting, the photo stands in, without a `job`. */
export function result(zoom) {
  const job = jobFor();
  const preview = answer("preview", job);
  const pixels = pixelsOf(currentPhoto());
  if (preview.value) latest = preview;
  if (preview.error || (latest && pixelsOf(latest.job.photo) !== pixels)) latest = null;
  if (!latest) return { painting: answer("photo", photoJob()).value, space: pixels, error: preview.error };

  let painting = latest.value;
  const space = painting.places ? `${pixels}/avatar` : pixels;
  const scale = state.zooms[space]?.scale;
  if (preview.value && scale > 1 && painting.width < painting.fullSize[0]) {
    const screenPixels = zoom.sizeAt(scale)[0] * devicePixelRatio;
    if (screenPixels > BLURRY_ENLARGEMENT * painting.width) painting = answer("detail", job).value ?? painting;
  }
  return { painting, space, job: latest.job };
}
