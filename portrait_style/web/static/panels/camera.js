// Takes a photo with the camera.

import { find, make } from "../dom.js";
import { named, pick, takePhotos } from "../files.js";
import { set } from "../state.js";

const dialog = find("#camera");
const video = find("video", dialog);

function shoot() {
  if (!video.videoWidth) return;
  const canvas = make("canvas", { width: video.videoWidth, height: video.videoHeight });
  canvas.getContext("2d").drawImage(video, 0, 0);
  canvas.toBlob((blob) => takePhotos([named(blob, "camera")]));
  dialog.close();
}

export async function openCamera() {
  // A browser lends its camera only to localhost and HTTPS. Elsewhere, a phone can open its camera app.
  if (!navigator.mediaDevices) return pick(takePhotos, { fromCamera: true });
  try {
    video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user", width: 1920 } });
  } catch {
    return set({ problem: "There is no camera, or the browser does not allow this page to use it." });
  }
  find("#shutter").onclick = shoot;
  find("#leave-camera").onclick = () => dialog.close();
  dialog.onclose = () => {
    for (const track of video.srcObject.getTracks()) track.stop();
  };
  dialog.showModal();
}
