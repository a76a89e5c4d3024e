// The move and alert sounds. They are synthesised, so that the page needs no audio files.

import { soundIsOn } from "./preferences.js";

/** @type {AudioContext | undefined} */
let audio;

/**
 * @param {number} pitch In hertz.
 * @param {number} endRatio The final pitch divided by `pitch`.
 * @param {number} seconds
 */
function playTone(pitch, endRatio, seconds) {
  // Browsers block sound until the user has interacted with the page.
  if (!soundIsOn() || !navigator.userActivation?.hasBeenActive) return;
  audio ??= new AudioContext();
  const now = audio.currentTime;
  const end = audio.currentTime + seconds;
  const tone = new OscillatorNode(audio, { type: "triangle" });
  const volume = new GainNode(audio);
  tone.frequency.setValueAtTime(pitch, now).exponentialRampToValueAtTime(pitch * endRatio, end);
  volume.gain.setValueAtTime(0.3, now).exponentialRampToValueAtTime(0.001, end);
  tone.connect(volume).connect(audio.destination);
  tone.start(now);
  tone.stop(end);
}

/** @param {string} san A capture sounds lower than other moves, and a check higher. */
export const playMoveSound = (san) =>
  playTone(/[+#]/.test(san) ? 620 : san.includes("x") ? 250 : 380, 0.5, 0.09);

/** Signals an incoming challenge or the start of a game. */
export const playAlertSound = () => playTone(880, 1, 0.5);
