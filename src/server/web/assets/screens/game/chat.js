// The players' chat card, which sends messages and has a button to mute the opponent.

/** @import { Color, GameFull } from "../../types.js" */
import * as api from "../../api.js";
import { Chat } from "../../components/chat.js";
import { relationButton } from "../../components/relation.js";
import { HttpError, errorMessage } from "../../http.js";
import { opposite } from "../../words.js";

/**
 * @param {GameFull} full
 * @param {Color} me
 * @param {boolean} againstBot
 */
export function playersChat(full, me, againstBot) {
  const say = async (/** @type {string} */ text) => {
    try {
      await api.sendChat(full.id, text);
      return true;
    } catch (error) {
      const outcome = error instanceof HttpError ? "was not sent" : "may not have been sent";
      chat.addSystemLine(`Your message ${outcome}. ${errorMessage(error)}`);
      return false;
    }
  };
  const chat = new Chat(
    full[me].name,
    againstBot ? "Say something, or !help" : "Say something",
    say,
  );
  const opponent = full[opposite(me)];
  const offerMuting = async () => {
    const { muted } = await api.relations();
    chat.head.append(
      relationButton("mute", opponent, muted.includes(opponent.name), (text) =>
        chat.addSystemLine(text),
      ),
    );
  };
  // Ignore a failure: the opponent's profile has the same mute button.
  if (!againstBot) offerMuting().catch(() => {});
  return chat;
}
