// Stands in for every view until the user has signed in. The address stays, so they get the page that they asked for.
import { html, nothing, render } from "../shell/html.js";
import { ending } from "../shell/kept.js";
import { Refusal } from "../shell/refusal.js";
import { issuer, signIn } from "../shell/session.js";
import { failure } from "../parts/states.js";

export default async function signInView() {
  const [status, ended] = [document.createElement("div"), ending.get()];
  if (ended) {
    render(html`<p class="notice ${ended.isFailure ? "warn" : "good"}" role="alert">${ended.message}</p>`, status);
  }

  const submitting = (step) => async (event) => {
    event.preventDefault();
    const button = event.target.querySelector("button");
    if (button.ariaBusy === "true") return;
    button.ariaBusy = "true";
    await step(new FormData(event.target)).catch((error) => render(failure(error), status));
    button.ariaBusy = "false";
  };

  return html`<section class="card sign-in">
    <h1>Sign in</h1>
    <p class="lead">This memory is shared. You will see the scopes in which you have a role.</p>
    ${status}
    ${issuer()
      ? html`<form @submit=${submitting(byIssuer)}>
            <button class="primary" autofocus>Sign in at ${new URL(issuer()).host}</button>
          </form>
          <p class="or muted small">or</p>`
      : nothing}
    <form @submit=${submitting(byToken)}>
      <label class="field">Token
        <input name="token" type="password" autocomplete="off" required ?autofocus=${!issuer()} />
      </label>
      <button class=${issuer() ? "" : "primary"}>Sign in with the token</button>
    </form>
    <p class="small muted">
      It is kept in this tab only. An operator makes one with <code>kg admin token create NAME</code>.
    </p>
  </section>`;
}

async function byIssuer() {
  await (await import("../shell/oidc.js")).leave();
}

async function byToken(form) {
  const token = form.get("token").trim().replace(/^Bearer\s+/i, "");
  if (!/^[!-~]+$/.test(token)) {
    throw new Refusal({ code: "E_INVALID", message: "That is not a token. Paste it alone, with no other text." });
  }
  await signIn({ token });
  location.reload(); // No script may still hold what another user saw.
}
