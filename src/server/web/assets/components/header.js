// <trap-header>: the site's name, its links, and the switches for theme and sound. On a narrow
// screen, or with large text, the links and switches fold into a menu.

/** @import { Child } from "../dom.js" */
import { fill, html } from "../dom.js";
import { loadPreference, savePreference, soundIsOn } from "../preferences.js";
import { button } from "./buttons.js";

export class SiteHeader extends HTMLElement {
  /**
   * @param {[label: string, address: string][]} links
   * @param {{ alerts?: Child, account?: Child }} parts
   */
  constructor(links, { alerts, account } = {}) {
    super();
    const anchors = links.map(([label, address]) => html("a", { href: `#${address}` }, label));
    const nav = html("nav", { "aria-label": "Site" }, ...anchors);
    const tools = html("div", { class: "tools" }, account, ...switches());
    const menu = html("div", { class: "menu" }, nav, tools);
    const isOpen = () => opener.ariaExpanded === "true";
    const open = (/** @type {boolean} */ wanted) =>
      opener.setAttribute("aria-expanded", `${wanted}`);
    /** @type {HTMLElement} */
    const opener = button("Menu", () => open(!isOpen()), {
      icon: "menu",
      iconOnly: true,
      repeats: true,
    });
    const logo = html("img", { src: "assets/icon.svg", alt: "", width: 30, height: 30 });
    const name = html("h1", {}, html("a", { href: "#" }, logo, html("span", {}, "Trap Chess")));
    fill(this, { role: "banner" }, html("div", {}, name, alerts, opener, menu));

    const markCurrent = () => {
      const section = location.hash.slice(1).split(/[/?]/)[0];
      links.forEach(([, address], index) => {
        anchors[index].ariaCurrent = address === section ? "page" : null;
      });
      open(false);
    };
    markCurrent();
    addEventListener("hashchange", markCurrent);
    addEventListener("click", ({ target }) => {
      if (!(target instanceof Element) || target.closest("a") || !this.contains(target))
        open(false);
    });
    this.addEventListener("keydown", ({ key }) => {
      if (key !== "Escape" || !isOpen()) return;
      open(false);
      opener.focus();
    });
  }
}

function switches() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () =>
    loadPreference("theme") ? loadPreference("theme") === "dark" : system.matches;
  const apply = () => {
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    theme.setAttribute("aria-pressed", `${isDark()}`);
    sound.setAttribute("aria-pressed", `${soundIsOn()}`);
  };
  const choose = (/** @type {string} */ key, /** @type {string} */ value) => {
    savePreference(key, value);
    apply();
  };
  const options = { iconOnly: true, repeats: true };
  const theme = button("Dark theme", () => choose("theme", isDark() ? "light" : "dark"), {
    ...options,
    icon: "moon",
    class: "quiet theme",
  });
  const sound = button("Sound", () => choose("sound", soundIsOn() ? "off" : "on"), {
    ...options,
    icon: "speaker",
    class: "quiet sound",
  });
  system.addEventListener("change", apply);
  addEventListener("storage", apply);
  apply();
  return [sound, theme];
}

customElements.define("trap-header", SiteHeader);
