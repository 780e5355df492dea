// Shared by the scripts that follow it. Gradio runs them once, as the stage loads, and provides `element` and `trigger`.

const find = (selector) => document.querySelector(selector);
const complain = (text) => {
  find("#problem").textContent = text;
  if (text) find("#problem").scrollIntoView({ block: "nearest" });
};
const repaint = () => trigger("submit");

// Listens on the document, since Gradio replaces what the page holds.
function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handle(event, target);
  });
}

// Requests go one at a time, so that strokes keep their order. A failure is shown, and gives undefined.
let sending = Promise.resolve();
function send(method, path, body, headers) {
  sending = sending.then(async () => {
    try {
      const response = await fetch(`visits/${window.visitKey}/${path}`, { method, body, headers });
      const answer = await response.json();
      complain(response.ok ? "" : answer.detail);
      return response.ok ? answer : undefined;
    } catch {
      complain("The studio does not answer. Is it still running in the terminal?");
    }
  });
  return sending;
}

on("change", "#choices [type=radio], #settings input", () => complain(""));
window.addEventListener("pagehide", (event) => {
  if (!event.persisted) fetch(`visits/${window.visitKey}`, { method: "DELETE", keepalive: true });
});
