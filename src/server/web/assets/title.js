// The tab's title: any alert, then the screen's title, then the site's name.

let screen = "";
let alert = "";

const write = () => (document.title = [alert, screen, "Trap Chess"].filter(Boolean).join(" · "));

/** @param {string} text */
export function setTitle(text) {
  screen = text;
  write();
}

/** @param {string} text */
export function setTitleAlert(text) {
  alert = text;
  write();
}
