// Sends a chosen, dropped or pasted file as it is. A slot is "photo", or an engine's name for a style.

const slotOf = (target) => target.closest(".gallery")?.id.replace("-styles", "") ?? "photo";

async function uploadFile(slot, file) {
  if (!file) return;
  const limit = Number(find("#photo").dataset.limit);
  if (file.size > limit) return complain(`${file.name}: over the upload limit of ${limit / 1e6} MB`);
  const tile = find(slot === "photo" ? "#photo" : `#${slot}-styles label:has([value=own])`);
  tile.ariaBusy = "true";
  const thumbnail = await send("PUT", `uploads/${slot}?name=${encodeURIComponent(file.name)}`, file);
  tile.ariaBusy = null;
  if (!thumbnail) return;
  tile.style.setProperty("--thumbnail", `url(${thumbnail})`);
  tile.title = file.name;
  if (slot === "photo") tile.querySelector("strong").textContent = file.name;
  const unchosen = tile.querySelector("input:not(:checked)");
  if (unchosen) unchosen.click();
  else repaint();
}

function pick(slot, fromCamera = false) {
  const picker = find("#picker");
  picker.value = "";
  picker.accept = fromCamera ? "image/*" : "";
  picker.toggleAttribute("capture", fromCamera);
  picker.onchange = () => uploadFile(slot, picker.files[0]);
  picker.click();
}

on("click", "#choose", () => pick("photo"));
// The tile for a visitor's own style asks for a file while it is empty, and when it is clicked again.
let chosenBefore = false;
on("pointerdown", ".gallery label", (event, tile) => (chosenBefore = tile.querySelector("input").checked));
on("click", ".gallery [value=own]", (event, radio) => {
  if (!radio.closest("label").title || chosenBefore) {
    event.preventDefault();
    pick(slotOf(radio));
  }
  chosenBefore = false;
});
on("dragover", "body", (event) => event.preventDefault());
on("drop", "body", (event) => {
  event.preventDefault();
  uploadFile(slotOf(event.target), event.dataTransfer.files[0]);
});
document.addEventListener("paste", (event) => uploadFile("photo", event.clipboardData.files[0]));
