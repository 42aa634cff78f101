// What the server says about signing in: `{auth, oidc}`. It needs no token.
import { Refusal, SILENCE } from "./refusal.js";

export async function fetchSettings() {
  const response = await fetch("static/settings.json", { credentials: "omit" }).catch(() => null);
  if (!response?.ok) throw new Refusal(SILENCE);
  return response.json();
}
