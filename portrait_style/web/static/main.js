// Puts the page together. Each part is set up once, and gives a function that draws it from the state.

import { fetchWanted } from "./answers.js";
import { assign, find } from "./dom.js";
import { acceptDropsAndPastes, takeExample } from "./files.js";
import { moveWithinToolbars } from "./groups.js";
import { actionsPanel } from "./panels/actions.js";
import { commandPanel } from "./panels/command.js";
import { historyPanel } from "./panels/history.js";
import { messagesPanel } from "./panels/messages.js";
import { peoplePanel } from "./panels/people.js";
import { photosPanel } from "./panels/photos.js";
import { settingsPanel } from "./panels/settings.js";
import { stylesPanel } from "./panels/styles.js";
import { leave } from "./server.js";
import { stage } from "./stage/stage.js";
import { drawWith, set, state } from "./state.js";

await takeExample();

// Answers are fetched in this order, so the quick ones come before the stage's.
const parts = [
  historyPanel(),
  messagesPanel(),
  photosPanel(),
  stylesPanel(),
  peoplePanel(),
  settingsPanel(),
  commandPanel(),
  stage(),
  actionsPanel(),
];

drawWith(() => {
  for (const draw of parts) draw();
  const waiting = fetchWanted();
  assign(find("#stage"), { "aria-busy": waiting || state.reading.length > 0 || Boolean(state.live?.waiting) });
});
set();

acceptDropsAndPastes();
moveWithinToolbars();
addEventListener("pagehide", leave);
