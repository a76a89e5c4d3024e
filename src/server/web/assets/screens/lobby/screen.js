// The whole lobby, of which the home screen shows the first few rows.

/** @import { Visit } from "../../router.js" */
import { Lobby } from "../../components/lobby.js";
import { html } from "../../dom.js";
import { currentSession } from "../../session.js";

/** @param {Visit} visit */
export async function show({ signal, mount }) {
  await currentSession(signal);
  mount(html("div", { class: "page" }, new Lobby("h2", Infinity, signal)));
}
