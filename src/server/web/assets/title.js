// The tab's title: what needs the visitor elsewhere, then the screen, then the site.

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
