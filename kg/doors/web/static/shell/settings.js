// What the server says of itself: `{auth, oidc, limits}`. It needs no token.
import { Refusal, SILENCE } from "./refusal.js";

/** As last fetched, which is before any view is shown. */
export const settings = {};

export async function fetchSettings() {
  const response = await fetch("static/settings.json", { credentials: "omit" }).catch(() => null);
  if (!response?.ok) throw new Refusal(SILENCE);
  return Object.assign(settings, await response.json());
}
