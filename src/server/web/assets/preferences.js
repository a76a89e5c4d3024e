// What this browser remembers.

/** Stands in for storage where the browser forbids it. @type {Map<string, string>} */
const thisVisit = new Map();

/** @param {string} key */
export function recall(key) {
  try {
    return thisVisit.get(key) ?? localStorage.getItem(`trapchess.${key}`);
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {string} value
 */
export function remember(key, value) {
  try {
    localStorage.setItem(`trapchess.${key}`, value);
    thisVisit.delete(key);
  } catch {
    thisVisit.set(key, value);
  }
}

export const soundIsOn = () => recall("sound") !== "off";
