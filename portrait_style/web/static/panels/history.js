// Undo and redo, and a question before leaving the page would lose work.

import { find } from "../dom.js";
import { redo, state, undo } from "../state.js";

function hasWork() {
  const { photos, artworks } = state.work;
  const corrected = ({ strokes, moves, retakes }) => strokes.length || moves.length || retakes?.length;
  return state.downloads.length > 0 || [...photos, ...Object.values(artworks)].some(corrected);
}

export function historyPanel() {
  find("#undo").onclick = undo;
  find("#redo").onclick = redo;
  document.addEventListener("keydown", (event) => {
    const action = { z: event.shiftKey ? redo : undo, y: redo }[event.key.toLowerCase()];
    if (!action || !(event.ctrlKey || event.metaKey) || event.altKey) return;
    event.preventDefault();
    action();
  });
  addEventListener("beforeunload", (event) => hasWork() && event.preventDefault());

  return () => {
    // Not `disabled`, which would drop the keyboard's focus at the last step.
    find("#undo").ariaDisabled = !state.past.length;
    find("#redo").ariaDisabled = !state.future.length;
  };
}
