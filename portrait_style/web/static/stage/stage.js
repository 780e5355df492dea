// The stage and its views. A view's `draw(tool)` gives a `caption`, and an `error` if there is no picture.
// One that has to stop when another is chosen has `leave()`.

import { assign, fill, find } from "../dom.js";
import { drawRadios } from "../groups.js";
import { set, state } from "../state.js";
import { compareView } from "./compare.js";
import { guidesView } from "./guides.js";
import { liveView } from "./live.js";
import { regionsView } from "./regions.js";
import { bothEnginesView, everyStyleView } from "./tiles.js";
import { toolbar } from "./toolbar.js";

export function stage() {
  const views = {
    compare: compareView(),
    engines: bothEnginesView(),
    styles: everyStyleView(),
    regions: regionsView(),
    guides: guidesView(),
    live: liveView(),
  };
  const tabs = Object.entries(views).map(([value, { title }]) => ({ value, title }));
  const drawToolbar = toolbar(() => views[state.view]);
  let shown;

  return () => {
    const view = views[state.view];
    if (view !== shown) shown?.leave?.();
    shown = view;
    drawRadios(find("#views"), tabs, state.view, (chosen) => set({ view: chosen }));
    fill(find("#view"), view, () => [view.element]);
    const { caption, error = "" } = view.draw(drawToolbar());
    assign(find("#caption"), { textContent: error ? "" : caption });
    assign(find("#failure"), { textContent: error });
    find("#stage progress").value = Math.max(state.progress, 0.04);
  };
}
