// The whole lobby, of which the home screen shows the first few rows.

/** @import { ScreenContext } from "../../router.js" */
import { Lobby } from "../../components/lobby.js";
import { html } from "../../dom.js";
import { currentSession } from "../../session.js";

/** @param {ScreenContext} context */
export async function show({ signal, mount }) {
  await currentSession(signal);
  mount(html("div", { class: "page" }, new Lobby("h2", Infinity, signal)));
}
