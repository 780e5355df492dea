// Opens the camera, and takes a photo with it.

import { find, make } from "../dom.js";
import { named, pick, takePhotos } from "../files.js";
import { set } from "../state.js";

const dialog = find("#camera");
const video = find("video", dialog);

const REFUSALS = {
  NotAllowedError: "The browser does not let this page use the camera. Allow it beside the address, and try again.",
  NotFoundError: "No camera was found.",
};

/** Its errors are worded for the visitor. */
export async function openStream(width) {
  if (!navigator.mediaDevices) throw new Error("A browser lends its camera only to localhost, or over HTTPS.");
  return navigator.mediaDevices.getUserMedia({ video: { facingMode: "user", width } }).catch(({ name }) => {
    throw new Error(REFUSALS[name] ?? "The camera did not start. Another program may be using it.");
  });
}

export function closeStream(stream) {
  for (const track of stream.getTracks()) track.stop();
}

function shoot() {
  if (!video.videoWidth) return;
  const canvas = make("canvas", { width: video.videoWidth, height: video.videoHeight });
  canvas.getContext("2d").drawImage(video, 0, 0);
  canvas.toBlob((blob) => takePhotos([named(blob, "camera")]));
  dialog.close();
}

export async function openCamera() {
  // Where the browser lends no camera, a phone can open its camera app.
  if (!navigator.mediaDevices) return pick(takePhotos, { fromCamera: true });
  try {
    video.srcObject = await openStream(1920);
  } catch (error) {
    return set({ problem: error.message });
  }
  find("#shutter").onclick = shoot;
  find("#leave-camera").onclick = () => dialog.close();
  dialog.onclose = () => closeStream(video.srcObject);
  dialog.showModal();
}
