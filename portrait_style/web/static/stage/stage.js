// The stage and its views. A view's `draw(tool)` gives a `caption`, and an `error` if there is no picture.

import { assign, fill, find } from "../dom.js";
import { drawRadios } from "../groups.js";
import { set, state } from "../state.js";
import { compareView } from "./compare.js";
import { guidesView } from "./guides.js";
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
  };
  const tabs = Object.entries(views).map(([value, { title }]) => ({ value, title }));
  const drawToolbar = toolbar(() => views[state.view]);

  return () => {
    const view = views[state.view];
    drawRadios(find("#views"), tabs, state.view, (chosen) => set({ view: chosen }));
    fill(find("#view"), view, () => [view.element]);
    const { caption, error = "" } = view.draw(drawToolbar());
    assign(find("#caption"), { textContent: error ? "" : caption });
    assign(find("#failure"), { textContent: error });
    find("#stage progress").value = Math.max(state.progress, 0.04);
  };
}
