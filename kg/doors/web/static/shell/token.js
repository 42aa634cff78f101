// The token that goes with each request: renewed before it expires, and dropped once it is refused.
import { credential, ending } from "./kept.js";
import { refresh } from "./place.js";

let renewing = null;

export async function authorization() {
  const held = credential.get();
  if (held?.refreshToken && Date.now() >= held.renewAt) {
    // One at a time, since an issuer takes a second use of a refresh token for theft.
    await (renewing ??= renew(held).finally(() => (renewing = null)));
  }
  return bearer(credential.get()?.token);
}

export function bearer(token) {
  return token ? { Authorization: `Bearer ${token}` } : {};
}

async function renew(held) {
  try {
    const renewed = await (await import("./oidc.js")).renew(held);
    if (credential.get()?.token === held.token) credential.set({ ...held, ...renewed });
  } catch (error) {
    noteRefusal(error);
    const stillServes = error.code === "E_UNAVAILABLE" && Date.now() < held.expiresAt;
    if (!stillServes) throw error;
  }
}

export function noteRefusal({ code, message }) {
  if (code !== "E_UNAUTHENTICATED" || !credential.get()) return;
  credential.drop();
  ending.set({ message: `You were signed out. ${message}`, isFailure: true });
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  refresh();
}
