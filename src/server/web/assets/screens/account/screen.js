// The account screen: download games, change the password, sign out, unmute or unblock players, and
// delete the account.

/** @import { ScreenContext } from "../../router.js" */
/** @import { User } from "../../types.js" */
import * as api from "../../api.js";
import { button, linkButton } from "../../components/buttons.js";
import { download } from "../../components/download.js";
import { form, problemLine } from "../../components/fields.js";
import { relationButton } from "../../components/relation.js";
import { withRetries } from "../../connection.js";
import { html, setText } from "../../dom.js";
import { PermanentHttpError, errorMessage } from "../../http.js";
import { navigate } from "../../router.js";
import { changeAccount, currentSession, isNamed } from "../../session.js";
import { currentPasswordField, newPasswordField } from "./passwords.js";

/** @param {ScreenContext} context */
export async function show({ signal, mount }) {
  const { user } = await currentSession(signal);
  if (!user) throw new PermanentHttpError("Sign in first.", 401);
  const relations = await withRetries(signal, api.relations);
  const cards = [
    overview(user),
    relations.muted.length + relations.blocked.length > 0 && mutedAndBlockedCard(relations),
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
    button(label, () => action().catch((error) => setText(problem, errorMessage(error))));
  const signOut = (/** @type {boolean} */ everywhere) => () =>
    changeAccount("logout", { everywhere }).then(() => navigate(""));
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
function mutedAndBlockedCard({ muted, blocked }) {
  const statusLine = html("p", { role: "status" });
  /** @type {(relation: "mute" | "block") => (name: string) => HTMLElement} */
  const row = (relation) => (name) =>
    html(
      "li",
      { class: "title-row" },
      html("a", { href: `#user/${name}` }, name),
      relationButton(relation, { name }, true, (text) => setText(statusLine, text)),
    );
  const list = html(
    "ul",
    { class: "column" },
    ...blocked.map(row("block")),
    ...muted.map(row("mute")),
  );
  return html(
    "section",
    { class: "card padded" },
    html("h2", {}, "Muted and blocked"),
    list,
    statusLine,
  );
}

function passwordForm() {
  const old = currentPasswordField("Current password");
  const fresh = newPasswordField("New password");
  const card = form("Password", [old.element, fresh.element], "Change the password", async () => {
    await changeAccount("password", { password: old.input.value, newPassword: fresh.input.value });
    old.input.value = fresh.input.value = "";
    return "Your password is changed, and your other browsers are signed out.";
  });
  return card;
}

/** @param {User} user */
function deletionForm(user) {
  const password = isNamed(user) ? currentPasswordField("Your password") : null;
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
    () =>
      changeAccount("delete", { password: password?.input.value ?? null }).then(() => navigate("")),
  );
  card.classList.add("dangerous");
  return card;
}
