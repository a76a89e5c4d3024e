// The players' chat: sending, and muting an opponent.

/** @import { Color, GameFull } from "../../types.js" */
import * as api from "../../api.js";
import { Chat } from "../../components/chat.js";
import { relationButton } from "../../components/relation.js";
import { Rejection, reason } from "../../http.js";
import { opposite } from "../../words.js";

/**
 * @param {GameFull} full
 * @param {Color} me
 * @param {boolean} againstBot
 */
export function playersChat(full, me, againstBot) {
  const say = async (/** @type {string} */ text) => {
    try {
      await api.say(full.id, text);
      return true;
    } catch (error) {
      const fate = error instanceof Rejection ? "was not sent" : "may not have been sent";
      chat.note(`Your message ${fate}. ${reason(error)}`);
      return false;
    }
  };
  const chat = new Chat(
    full[me].name,
    againstBot ? "Say something, or !help" : "Say something",
    say,
  );
  const { name } = full[opposite(me)];
  const offerMuting = async () => {
    const { muted } = await api.relations();
    chat.head.append(relationButton("mute", name, muted.includes(name), (text) => chat.note(text)));
  };
  // The profile has the same button, so a failure here needs no word.
  if (!againstBot) offerMuting().catch(() => {});
  return chat;
}
