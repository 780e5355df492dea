// What is under the stage: another take, the download's size and format, and downloads under way.

import { catalogue } from "../catalogue.js";
import { assign, fill, find, make } from "../dom.js";
import { downloadAll, downloadPicture } from "../downloads.js";
import { edit, state } from "../state.js";

function menu(name, options) {
  const select = find(`#${name}`);
  select.append(...options.map(({ title }) => make("option", {}, title)));
  select.onchange = () => edit((work) => Object.assign(work, { [name]: options[select.selectedIndex].value }));
  return () => assign(select, { selectedIndex: options.findIndex(({ value }) => value === state.work[name]) });
}

function drawDownloads() {
  const { downloads, saved } = state;
  const list = find("#downloads");
  const underWay = ({ title, cancel }) =>
    make(
      "p",
      { className: "note" },
      `${title}…`,
      make("progress", { "aria-label": title }),
      make("button", { type: "button", onclick: cancel }, "Cancel"),
    );
  const done = ({ name, address, bytes }) =>
    make(
      "p",
      { className: "note" },
      "Saved",
      make("a", { href: address, download: name }, name),
      `${(bytes / 1e6).toFixed(1)} MB`,
    );
  fill(list, [saved?.address, ...downloads.map(({ id }) => id)].join(), () =>
    saved && !downloads.length ? [done(saved)] : downloads.map(underWay),
  );
  for (const [index, bar] of list.querySelectorAll("progress").entries()) bar.value = downloads[index].progress;
}

export function actionsPanel() {
  const menus = [menu("size", catalogue.sizes), menu("format", catalogue.formats)];
  find("#again").onclick = () => edit((work) => work.seed++);
  find("#download").onclick = downloadPicture;
  find("#download-all").onclick = downloadAll;

  return () => {
    const { photos, size } = state.work;
    for (const draw of menus) draw();
    assign(find("#download"), { textContent: size ? "Download" : "Download full size" });
    assign(find("#download-all"), { hidden: photos.length < 2, textContent: `Download all ${photos.length}` });
    drawDownloads();
  };
}
