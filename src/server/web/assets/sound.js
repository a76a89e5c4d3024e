// The knock of a piece and a chime, synthesised so that the page needs no recording.

import { soundIsOn } from "./preferences.js";

/** @type {AudioContext | undefined} */
let audio;

/**
 * @param {number} pitch In hertz.
 * @param {number} fall The pitch at the end, as a share of that.
 * @param {number} seconds
 */
function sound(pitch, fall, seconds) {
  // Browsers refuse sound until the user has touched the page.
  if (!soundIsOn() || !navigator.userActivation?.hasBeenActive) return;
  audio ??= new AudioContext();
  const [now, end] = [audio.currentTime, audio.currentTime + seconds];
  const tone = new OscillatorNode(audio, { type: "triangle" });
  const volume = new GainNode(audio);
  tone.frequency.setValueAtTime(pitch, now).exponentialRampToValueAtTime(pitch * fall, end);
  volume.gain.setValueAtTime(0.3, now).exponentialRampToValueAtTime(0.001, end);
  tone.connect(volume).connect(audio.destination);
  tone.start(now);
  tone.stop(end);
}

/** @param {string} san A capture knocks lower, a check higher. */
export const knock = (san) =>
  sound(/[+#]/.test(san) ? 620 : san.includes("x") ? 250 : 380, 0.5, 0.09);

/** Somebody wants the visitor. */
export const chime = () => sound(880, 1, 0.5);
