// The screens for signing in, signing up (with or without an invitation), and resetting a password
// with the operator's link.

/** @import { ScreenContext } from "../../router.js" */
/** @import { Session } from "../../types.js" */
import { linkButton } from "../../components/buttons.js";
import { codeInput, field, form } from "../../components/fields.js";
import { withRetries } from "../../connection.js";
import { html } from "../../dom.js";
import { PermanentHttpError, call, errorMessage } from "../../http.js";
import { watchAccount } from "../../live/live.js";
import { navigate } from "../../router.js";
import { changeAccount, isNamed, readSession } from "../../session.js";
import { currentPasswordField, newPasswordField } from "./passwords.js";

/**
 * @typedef {object} AuthFormContext
 * @property {Session} session
 * @property {string} ticket The token from the operator's invitation or reset link, or empty.
 * @property {(screen: string, words: string) => HTMLElement} link
 *   Builds a link to the sign-in or sign-up screen.
 * @property {() => void} done
 * @property {AbortSignal} signal
 */

/** @param {ScreenContext} context */
export async function show({ params, query, signal, mount }) {
  const session = await readSession(signal);
  const then = query.get("then") ?? "";
  if (isNamed(session.user) && params.way !== "reset")
    return navigate(then || "account", { replace: true });
  /** @type {AuthFormContext} */
  const context = {
    session,
    ticket: params.ticket ?? "",
    link: (screen, words) =>
      html("a", { href: `#${screen}${then && `?then=${encodeURIComponent(then)}`}` }, words),
    // `replace` also removes a used invitation or reset link from the browser's history.
    done: () => {
      if (!signal.aborted) navigate(then, { replace: true });
    },
    signal,
  };
  const refusal = context.ticket && (await checkTicket(params.way, context));
  if (refusal) return mount(html("div", { class: "page narrow" }, refusedLink(refusal, context)));
  const card = params.way === "signin" ? signIn : params.way === "reset" ? reset : signUp;
  mount(html("div", { class: "page narrow" }, card(context)));
}

/**
 * Asks the server whether the operator's link can be used. Resolves to the reason if it cannot.
 * @param {string} way
 * @param {AuthFormContext} context
 */
async function checkTicket(way, { ticket, signal }) {
  const path = `api/trap/${way === "reset" ? "reset" : "register"}`;
  try {
    await withRetries(signal, () => call("POST", path, { ticket, check: true }));
    return null;
  } catch (error) {
    if (error instanceof PermanentHttpError) return errorMessage(error);
    throw error;
  }
}

/** @type {(why: string, context: AuthFormContext) => HTMLElement} */
const refusedLink = (why, { session, link }) =>
  html(
    "section",
    { class: "card padded" },
    html("h2", {}, "This link does not work"),
    html("p", { role: "alert" }, why),
    !isNamed(session.user) &&
      html("p", {}, "Know your name and password? ", link("signin", "Sign in")),
  );

const nameInput = () => codeInput({ autocomplete: "username", required: true, maxlength: 30 });

/**
 * A notice with links to a guest's running games. The guest would lose access to them by signing
 * in, so the server refuses a sign-in until they are over.
 * @param {AuthFormContext} context
 */
function guestGames({ signal }) {
  const notice = html("div", { class: "column", hidden: true });
  watchAccount(signal, ({ user, games }) => {
    const running = user?.kind === "guest" ? games : [];
    notice.hidden = running.length === 0;
    const advice = `You are playing as a guest. Finish or resign ${running.length > 1 ? "these games" : "this game"} before you sign in.`;
    const links = running.map(({ gameId, opponent }) =>
      linkButton(`Your game with ${opponent.username}`, `#${gameId}`, { class: "notable" }),
    );
    notice.replaceChildren(html("p", {}, advice), ...links);
  });
  return notice;
}

/** @param {AuthFormContext} context */
function signIn(context) {
  const { session, link, done } = context;
  const name = nameInput();
  const password = currentPasswordField();
  const fields = [
    session.membersOnly && html("p", {}, "This site is for its members."),
    session.banned && html("p", {}, "The account that this browser held has been banned."),
    guestGames(context),
    field("Name", name),
    password.element,
  ];
  const card = form("Sign in", fields, "Sign in", () =>
    changeAccount("login", {
      name: name.value.trim(),
      password: password.input.value,
      unlessPlaying: true,
    }).then(done),
  );
  const newcomers = {
    open: html("p", {}, "No account yet? ", link("signup", "Choose a name")),
    invite: html("p", {}, "New members need an invitation from the site's operator."),
    closed: html("p", {}, "This site takes no new members."),
  };
  const guest =
    session.user &&
    ` The games that you played here as ${session.user.name} do not come along when you sign in, and your open offers are withdrawn.`;
  card.append(
    newcomers[session.registration],
    html(
      "small",
      {},
      "If you have forgotten your password, ask the site's operator for a reset link.",
      guest,
    ),
  );
  return card;
}

/** @param {AuthFormContext} context */
function signUp({ session, ticket, link, done }) {
  const member = html("p", {}, "Have a name already? ", link("signin", "Sign in"));
  if (session.registration === "closed" || (session.registration === "invite" && !ticket)) {
    const why =
      session.registration === "closed"
        ? "This site takes no new members."
        : "New members need an invitation from the site's operator.";
    return html(
      "section",
      { class: "card padded" },
      html("h2", {}, "Choose a name"),
      html("p", {}, why),
      member,
    );
  }
  const name = nameInput();
  const password = newPasswordField("Password");
  const kept = session.user ? " You keep your games, your puzzles and your level." : "";
  const fields = [
    html("p", {}, `With a name you can sign in elsewhere, and play rated games.${kept}`),
    field("Name", name, "letters, digits, - and _"),
    password.element,
  ];
  const card = form("Choose a name", fields, "Create the account", () =>
    changeAccount("register", {
      name: name.value.trim(),
      password: password.input.value,
      ticket: ticket || null,
    }).then(done),
  );
  card.append(
    member,
    html(
      "small",
      {},
      "No e-mail address is asked for. Only the site's operator can reset a password.",
    ),
  );
  return card;
}

/** @param {AuthFormContext} context */
function reset(context) {
  const { ticket, done } = context;
  const password = newPasswordField("New password");
  const fields = [
    html("p", {}, "This signs you in here, and out everywhere else."),
    guestGames(context),
    password.element,
  ];
  return form("Set a new password", fields, "Set the password", () =>
    changeAccount("reset", { ticket, password: password.input.value, unlessPlaying: true }).then(
      done,
    ),
  );
}
