// Takes a photo with the camera.

on("click", "#take", async () => {
  // A browser lends its camera only to localhost and HTTPS. Elsewhere, a phone can open its camera app.
  if (!navigator.mediaDevices) return pick("photo", true);
  try {
    const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user", width: 1920 } });
    find("#camera video").srcObject = stream;
    find("#camera").onclose = () => stream.getTracks().forEach((track) => track.stop());
    find("#camera").showModal();
  } catch {
    complain("There is no camera, or the browser does not allow this page to use it.");
  }
});

on("click", "#shutter", () => {
  const video = find("#camera video");
  if (!video.videoWidth) return;
  const canvas = Object.assign(document.createElement("canvas"), { width: video.videoWidth, height: video.videoHeight });
  canvas.getContext("2d").drawImage(video, 0, 0);
  canvas.toBlob((blob) => uploadFile("photo", new File([blob], "camera.png")));
  find("#camera").close();
});

on("click", "#cancel", () => find("#camera").close());
