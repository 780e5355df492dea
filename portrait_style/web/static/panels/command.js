// The command line that paints the same picture, with a link to every file that it names.

import { answer } from "../answers.js";
import { assign, fill, find, make } from "../dom.js";
import { downloadJob, enqueue, save } from "../downloads.js";
import { askForFile } from "../server.js";
import { state } from "../state.js";
import { currentPhoto } from "../work.js";

/** The page has a file with an `upload` itself; the server makes the others. */
function link({ name, upload }, job) {
  function onclick(event) {
    event.preventDefault();
    if (upload) save({ name, blob: state.files[upload].blob });
    else
      enqueue(`Writing ${name}`, job, (options) => askForFile(`input?${new URLSearchParams({ name })}`, job, options));
  }
  return make("a", { href: "#command", onclick }, name);
}

export function commandPanel() {
  const panel = find("#command");
  return () => {
    const { value, job, error } = answer("command", downloadJob(currentPhoto()));
    // An earlier command keeps its place on the page, but cannot be read or used.
    assign(panel, { hidden: Boolean(error), inert: !value });
    if (!value) return;
    assign(find("code", panel), { textContent: value.line });
    fill(find("p", panel), job, () => [
      "The same picture from a terminal, in a folder with ",
      ...value.files.flatMap((file, index) => [index ? ", " : "", link(file, job)]),
      ":",
    ]);
  };
}
