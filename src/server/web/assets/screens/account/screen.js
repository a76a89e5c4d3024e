// The visitor's own account: their data, password, sessions, the people they shun, and the way out.

/** @import { Visit } from "../../router.js" */
/** @import { User } from "../../types.js" */
import * as api from "../../api.js";
import { button, linkButton } from "../../components/buttons.js";
import { download } from "../../components/download.js";
import { form, problemLine } from "../../components/fields.js";
import { relationButton } from "../../components/relation.js";
import { persist } from "../../connection.js";
import { html, setText } from "../../dom.js";
import { Refusal, reason } from "../../http.js";
import { go } from "../../router.js";
import { changeAccount, currentSession, isNamed } from "../../session.js";
import { knownPassword, newPassword } from "./passwords.js";

/** @param {Visit} visit */
export async function show({ signal, mount }) {
  const { user } = await currentSession(signal);
  if (!user) throw new Refusal("Sign in first.", 401);
  const relations = await persist(signal, api.relations);
  const cards = [
    overview(user),
    relations.muted.length + relations.blocked.length > 0 && shunned(relations),
    isNamed(user) && passwordForm(),
    (user.kind === "guest" || user.kind === "member") && deletionForm(user),
  ];
  mount(html("div", { class: "page narrow" }, ...cards));
}

/** @param {User} user */
function overview(user) {
  const problem = problemLine();
  /** @type {(label: string, action: () => Promise<unknown>) => HTMLElement} */
  const act = (label, action) =>
    button(label, () => action().catch((error) => setText(problem, reason(error))));
  const signOut = (/** @type {boolean} */ everywhere) => () =>
    changeAccount("logout", { everywhere }).then(() => go(""));
  // As on Lichess, the route leaves out running games and clock times unless they are asked for.
  const everyGame = `api/games/user/${user.id}?ongoing=true&clocks=true`;
  const buttons = [
    linkButton("Your profile", `#user/${user.name}`),
    act("Download your games", () => download(everyGame, `${user.name}.pgn`)),
    ...(isNamed(user)
      ? [act("Sign out", signOut(false)), act("Sign out everywhere", signOut(true))]
      : [linkButton("Choose a name", "#signup", { class: "primary" })]),
  ];
  return html(
    "section",
    { class: "card padded" },
    html("h2", {}, user.name),
    html("div", { class: "buttons" }, ...buttons),
    problem,
  );
}

/** @param {{ muted: string[], blocked: string[] }} relations */
function shunned({ muted, blocked }) {
  const said = html("p", { role: "status" });
  /** @type {(relation: "mute" | "block") => (name: string) => HTMLElement} */
  const row = (relation) => (name) =>
    html(
      "li",
      { class: "titled" },
      html("a", { href: `#user/${name}` }, name),
      relationButton(relation, name, true, (text) => setText(said, text)),
    );
  const list = html(
    "ul",
    { class: "column" },
    ...blocked.map(row("block")),
    ...muted.map(row("mute")),
  );
  return html("section", { class: "card padded" }, html("h2", {}, "Muted and blocked"), list, said);
}

function passwordForm() {
  const [old, fresh] = [knownPassword("Current password"), newPassword("New password")];
  const card = form("Password", [old.element, fresh.element], "Change the password", async () => {
    await changeAccount("password", { password: old.input.value, newPassword: fresh.input.value });
    old.input.value = fresh.input.value = "";
    return "Your password is changed, and your other browsers are signed out.";
  });
  return card;
}

/** @param {User} user */
function deletionForm(user) {
  const password = isNamed(user) ? knownPassword("Your password") : null;
  const sure = html(
    "label",
    { class: "switch" },
    html("input", { type: "checkbox", required: true }),
    "I know that this cannot be undone",
  );
  const what = html(
    "p",
    {},
    "Your name, password and rating, and the chat of your games, are erased from this site and its bot. Games that you are playing end, and your opponents keep the moves of your games. The operator may still have backups, logs, and the records of bots that run separately.",
  );
  const card = form(
    "Delete the account",
    [what, password?.element, sure],
    "Delete it for good",
    () => changeAccount("delete", { password: password?.input.value ?? null }).then(() => go("")),
  );
  card.classList.add("dangerous");
  return card;
}
