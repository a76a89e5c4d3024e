// The header's link to the visitor's account, or to the sign-in screen.

import { html, setText } from "../dom.js";
import { latestAccount, watchAccount } from "../live/live.js";

/**
 * After signing in, the visitor returns to the previous screen, unless its URL fragment matches
 * this.
 */
const NO_RETURN_SCREENS = /^(signin|signup|join|reset|account)\b|^$/;

export function accountLink() {
  const link = html("a", { class: "button quiet account" }, html("span"));
  const updateLink = () => {
    const user = latestAccount()?.user;
    const name = user && user.kind !== "guest" && user.name;
    const here = location.hash.slice(1);
    const back = NO_RETURN_SCREENS.test(here) ? "" : `?then=${encodeURIComponent(here)}`;
    link.href = name ? "#account" : `#signin${back}`;
    setText(link.children[0], name || "Sign in");
  };
  watchAccount(null, updateLink);
  addEventListener("hashchange", updateLink);
  updateLink();
  return link;
}
