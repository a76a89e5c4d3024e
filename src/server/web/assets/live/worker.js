// The shared worker: one `StreamMux` for all of a browser's tabs.

import { StreamMux } from "./stream-mux.js";

const mux = new StreamMux();
addEventListener("connect", (event) => mux.addTab(/** @type {MessageEvent} */ (event).ports[0]));
