// Draws a correction at once, and sends it to the server, which holds the regions.

on("pointerdown", ".editor canvas", (start, canvas) => {
  if (start.button !== 0) return;
  const region = find("[name=region]:checked");
  const stroke = { region: Number(region.value), width: find("#width").valueAsNumber, points: [] };
  const box = canvas.getBoundingClientRect();
  const pen = Object.assign(canvas.getContext("2d"), {
    strokeStyle: getComputedStyle(region).getPropertyValue("--colour"),
    lineWidth: stroke.width * Math.max(canvas.width, canvas.height),
    lineCap: "round",
  });

  function extend(event) {
    const shares = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    const point = shares.map((share) => Math.min(Math.max(share, 0), 1));
    pen.beginPath();
    const previous = stroke.points.at(-1) ?? [point[0] + 1e-4, point[1]]; // A line of no length would not be drawn.
    for (const [x, y] of [previous, point]) pen.lineTo(x * canvas.width, y * canvas.height);
    pen.stroke();
    stroke.points.push(point);
  }

  extend(start);
  const drawing = new AbortController();
  const finish = () => {
    drawing.abort();
    send("POST", `regions/${canvas.dataset.target}`, JSON.stringify(stroke), { "Content-Type": "application/json" });
  };
  document.addEventListener("pointermove", extend, { signal: drawing.signal });
  for (const end of ["pointerup", "pointercancel"]) document.addEventListener(end, finish, { signal: drawing.signal });
});

// Gradio reuses a canvas, whose strokes are out of date once the server has sent the regions again.
const wipe = (canvas) => canvas?.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
element.addEventListener("load", (event) => wipe(event.target.parentElement.querySelector("canvas")), true);

function removeStrokes(which) {
  const canvas = [...element.querySelectorAll("canvas")].find((canvas) => canvas.offsetParent);
  wipe(canvas);
  if (canvas) send("DELETE", `regions/${canvas.dataset.target}&which=${which}`).then(repaint);
}

on("click", "#undo", () => removeStrokes("last"));
on("click", "#reset", () => removeStrokes("all"));
on("click", "#repaint", () => sending.then(repaint));
