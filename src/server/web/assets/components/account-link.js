// The masthead's link to the visitor's account, or to signing in.

import { html, setText } from "../dom.js";
import { latestMine, watchMine } from "../live/live.js";

/** Signing in leads back to the screen from which it was asked for, unless that is one of these. */
const NO_RETURN = /^(signin|signup|join|reset|account)\b|^$/;

export function accountLink() {
  const link = html("a", { class: "button quiet account" }, html("span"));
  const follow = () => {
    const user = latestMine()?.user;
    const name = user && user.kind !== "guest" && user.name;
    const here = location.hash.slice(1);
    const back = NO_RETURN.test(here) ? "" : `?then=${encodeURIComponent(here)}`;
    link.href = name ? "#account" : `#signin${back}`;
    setText(link.children[0], name || "Sign in");
  };
  watchMine(null, follow);
  addEventListener("hashchange", follow);
  follow();
  return link;
}
