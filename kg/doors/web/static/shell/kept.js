// What this tab keeps about signing in. It is gone when the tab closes.
function slot(key) {
  return {
    get: () => JSON.parse(sessionStorage.getItem(key)),
    set: (value) => sessionStorage.setItem(key, JSON.stringify(value)),
    drop: () => sessionStorage.removeItem(key),
  };
}

/** `{user, token}`, and from an issuer `{clientId, refreshToken, renewAt, expiresAt}`. */
export const credential = slot("kg.credential");
/** A sign-in that is under way at the issuer. */
export const attempt = slot("kg.attempt");
/** Why nobody is signed in: `{message, isFailure, isChosen}`, the last after a sign-out. */
export const ending = slot("kg.ending");

const OWNER = "kg.owner";
const IMPERSONAL = ["kg.theme"];

export function clearAll() {
  sessionStorage.clear();
  Object.keys(localStorage).filter((key) => !IMPERSONAL.includes(key)).forEach((key) => localStorage.removeItem(key));
}

/** Drafts outlast an expired token, but never pass to another user. */
export function handTo(user) {
  if (localStorage.getItem(OWNER) !== user) clearAll();
  localStorage.setItem(OWNER, user);
}
