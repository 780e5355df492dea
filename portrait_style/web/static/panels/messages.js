// What went wrong with a file or a download, and whether the server can be reached.

import { assign, find } from "../dom.js";
import { state } from "../state.js";

const OFFLINE = "The studio does not answer. Keep working: the page carries on as soon as it is back.";

export function messagesPanel() {
  const problem = find("#problem");
  return () => {
    assign(find("#offline"), { textContent: state.offline ? OFFLINE : "" });
    if (problem.textContent === state.problem) return;
    problem.textContent = state.problem;
    problem.scrollIntoView({ block: "nearest" });
  };
}
