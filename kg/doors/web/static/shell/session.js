// Who is signed in, on a server that asks.
import { request } from "./api.js";
import { html, nothing, styleSheet } from "./html.js";
import { attempt, clearAll, credential, ending, handTo } from "./kept.js";
import { fetchSettings, settings } from "./settings.js";
import { bearer } from "./token.js";

export async function startSession() {
  await fetchSettings();
  if (!settings.auth) return;
  // The Back button must not bring back a page from before a sign-out.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  await Promise.all([styleSheet("styles/sign-in.css"), returnFromIssuer()]);
}

async function returnFromIssuer() {
  const [answer, started] = [new URLSearchParams(location.search), attempt.get()];
  if (!answer.has("code") && !answer.has("error")) return;
  attempt.drop();
  history.replaceState(null, "", `${location.pathname}${started?.hash ?? ""}`);
  try {
    if (!started) throw new Error("This sign-in was not started in this tab. Try again.");
    await signIn(await (await import("./oidc.js")).redeem(answer, started));
  } catch (error) {
    ending.set({ ...ending.get(), message: `You are not signed in. ${error.message}`, isFailure: true });
  }
}

export function needsSignIn() {
  return settings.auth && !credential.get();
}

/** Its URL, if the server has one. */
export function issuer() {
  return settings.oidc?.issuer;
}

/** Nothing is kept until the server has accepted the token. */
export async function signIn(obtained) {
  const { caller } = await (await request("api/v1/status", { headers: bearer(obtained.token) })).json();
  handTo(caller.user);
  ending.drop();
  credential.set({ ...obtained, user: caller.user });
}

async function signOut() {
  const held = credential.get();
  clearAll();
  ending.set({ message: "You have signed out.", isChosen: true, isFailure: false });
  document.body.hidden = true;
  // An issuer that is down must not keep anyone signed in.
  if (held?.refreshToken) await import("./oidc.js").then((oidc) => oidc.revoke(held)).catch(() => {});
  history.replaceState(null, "", location.pathname);
  location.reload();
}

/** For the bar. */
export function account() {
  const user = settings.auth && credential.get()?.user;
  if (!user) return nothing;
  return html`<span class="account small" title="Signed in as ${user}">${user}</span>
    <button class="quiet small" @click=${signOut}>Sign out</button>`;
}
