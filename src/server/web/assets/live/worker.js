// The shared worker: one switchboard for all of a browser's tabs.

import { Switchboard } from "./switchboard.js";

const switchboard = new Switchboard();
addEventListener("connect", (event) =>
  switchboard.admit(/** @type {MessageEvent} */ (event).ports[0]),
);
