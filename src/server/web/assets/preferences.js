// The visitor's preferences, kept in `localStorage`.

/**
 * Holds preferences until the page closes, if the browser forbids `localStorage`.
 * @type {Map<string, string>}
 */
const memoryFallback = new Map();

/** @param {string} key */
export function loadPreference(key) {
  try {
    return memoryFallback.get(key) ?? localStorage.getItem(`trapchess.${key}`);
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {string} value
 */
export function savePreference(key, value) {
  try {
    localStorage.setItem(`trapchess.${key}`, value);
    memoryFallback.delete(key);
  } catch {
    memoryFallback.set(key, value);
  }
}

export const soundIsOn = () => loadPreference("sound") !== "off";
