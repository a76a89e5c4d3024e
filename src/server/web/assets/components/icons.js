// The line icons, each one path on a square of 24 units.

import { svg } from "../dom.js";

const PATHS = {
  bin: "M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13",
  book: "M12 7C10 5 7 4.5 3 5v13c4-.5 7 0 9 2 2-2 5-2.5 9-2V5c-4-.5-7 0-9 2Zm0 0v13",
  bulb: "M9.5 18h5m-4 3h3M9 15c0-2-3-2.5-3-6a6 6 0 0 1 12 0c0 3.5-3 4-3 6Z",
  chart: "M4 4v16h16M8 15l4-5 3 3 5-7",
  copy: "M9 9h11v11H9ZM5 15H4V4h11v1",
  equal: "M6 9h12M6 15h12",
  first: "M6 6v12M18 6l-7 6 7 6",
  flag: "M6 21V4h12l-3 4.5 3 4.5H6",
  flip: "M8 19V5L4 9m4-4 4 4m4-4v14l-4-4m4 4 4-4",
  last: "M18 6v12M6 6l7 6-7 6",
  menu: "M4 6.5h16M4 12h16M4 17.5h16",
  moon: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5Z",
  move: "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3m12-6 3 3-3 3",
  next: "m9 6 7 6-7 6",
  pencil: "m4 20 1-4.5L16.5 4 20 7.5 8.5 19Zm10-13.5 3.5 3.5",
  previous: "m15 6-7 6 7 6",
  raise: "M5 4h14M12 20V8l-5 5m5-5 5 5",
  reset: "M5 4v5h5M5.5 9A7.5 7.5 0 1 1 4.8 14",
  save: "M12 4v11l-4-4m4 4 4-4M5 19h14",
  send: "M5 12h14l-6-6m6 6-6 6",
  speaker: "M4 9.5h3.5L12 5.5v13l-4.5-4H4Zm12-.5a4.5 4.5 0 0 1 0 6m2.5-8.5a8 8 0 0 1 0 11",
  undo: "M9 5 4 10l5 5m-5-5h10a5 5 0 0 1 0 10h-3",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: PATHS[name] }),
  );
