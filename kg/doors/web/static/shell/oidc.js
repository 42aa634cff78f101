// Signing in at the issuer: the authorization code flow with PKCE, as a public client.
import * as oauth from "../vendor/oauth4webapi/index.js";
import { attempt, ending } from "./kept.js";
import { Refusal } from "./refusal.js";
import { fetchSettings } from "./settings.js";

const REDIRECT_URI = `${location.origin}/`;
const RESOURCE = `${location.origin}/mcp`; // That of MCP clients, so an issuer needs only one.
const OFFLINE = "offline_access";
const EARLY_SECONDS = 30;
const PATIENCE_MS = 10_000;
const CLIENT = "kg.client";

/** Sends the browser to the issuer's page. */
export async function leave() {
  if (!isSecureContext) throw refused("Signing in at the issuer needs HTTPS. Open the workbench at its https address.");
  const { metadata, scopes, client_id: named } = await issuer();
  const clientId = named ?? sessionStorage.getItem(CLIENT) ?? (await register(metadata));
  const [state, verifier] = [oauth.generateRandomState(), oauth.generateRandomCodeVerifier()];
  const isOffline = metadata.scopes_supported?.includes(OFFLINE);
  // Without "login" the issuer would bring back whoever has just signed out; without "consent", no refresh token.
  const prompts = [ending.get()?.isChosen && "login", isOffline && "consent"];
  const parameters = {
    response_type: "code",
    client_id: clientId,
    redirect_uri: REDIRECT_URI,
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    resource: RESOURCE,
    scope: [...new Set(isOffline ? [...scopes, OFFLINE] : scopes)].join(" "),
    prompt: prompts.filter(Boolean).join(" "),
  };
  const page = new URL(metadata.authorization_endpoint);
  Object.entries(parameters).forEach(([name, value]) => value && page.searchParams.set(name, value));
  attempt.set({ clientId, state, verifier, hash: location.hash });
  location.assign(page);
}

async function register(metadata) {
  const refreshes = metadata.grant_types_supported?.includes("refresh_token");
  const client = {
    client_name: "kg workbench",
    redirect_uris: [REDIRECT_URI],
    grant_types: refreshes ? ["authorization_code", "refresh_token"] : ["authorization_code"],
    response_types: ["code"],
    token_endpoint_auth_method: "none",
  };
  try {
    const response = await oauth.dynamicClientRegistrationRequest(metadata, client, options());
    const { client_id: clientId } = await oauth.processDynamicClientRegistrationResponse(response);
    sessionStorage.setItem(CLIENT, clientId);
    return clientId;
  } catch (error) {
    const cause = metadata.registration_endpoint ? causeOf(error) : "it registers none";
    throw refused(`The issuer gives the workbench no client (${cause}). Ask an operator to set oidc.client_id.`);
  }
}

/** `answer` is the query with which the issuer sent the browser back. */
export function redeem(answer, { clientId, state, verifier }) {
  return obtain(clientId, async (metadata, client) => {
    const code = oauth.validateAuthResponse(metadata, client, answer, state);
    const grant = [code, REDIRECT_URI, verifier, options({ resource: RESOURCE })];
    const response = await oauth.authorizationCodeGrantRequest(metadata, client, oauth.None(), ...grant);
    return oauth.processAuthorizationCodeResponse(metadata, client, response);
  });
}

export function renew({ clientId, refreshToken }) {
  return obtain(clientId, async (metadata, client) => {
    const grant = [refreshToken, options({ resource: RESOURCE })];
    const response = await oauth.refreshTokenGrantRequest(metadata, client, oauth.None(), ...grant);
    return { refresh_token: refreshToken, ...(await oauth.processRefreshTokenResponse(metadata, client, response)) };
  });
}

export async function revoke({ clientId, refreshToken }) {
  const { metadata } = await issuer();
  await oauth.revocationRequest(metadata, { client_id: clientId }, oauth.None(), refreshToken, options());
}

async function obtain(clientId, grant) {
  const { metadata } = await issuer();
  try {
    const reply = await grant(metadata, { client_id: clientId });
    const seconds = reply.expires_in ?? Number.MAX_SAFE_INTEGER;
    const expiresAt = Date.now() + seconds * 1000;
    const renewAt = expiresAt - Math.min(EARLY_SECONDS, seconds / 2) * 1000;
    return { token: reply.access_token, refreshToken: reply.refresh_token, clientId, renewAt, expiresAt };
  } catch (error) {
    const isPassing = ["TypeError", "TimeoutError"].includes(error.name) || error.cause?.status >= 500;
    throw refused(`The issuer gives no token (${causeOf(error)}).`, isPassing ? "E_UNAVAILABLE" : undefined);
  }
}

async function issuer() {
  const { oidc } = await fetchSettings();
  if (!oidc?.metadata) throw refused("kg cannot reach the issuer. Try again later, or use a token.", "E_UNAVAILABLE");
  return oidc;
}

// The server has passed on plain HTTP endpoints only if they are on loopback.
function options(additionalParameters) {
  return { additionalParameters, signal: AbortSignal.timeout(PATIENCE_MS), [oauth.allowInsecureRequests]: true };
}

function causeOf(error) {
  if (error.name === "TypeError") return `it does not answer, or does not allow requests from ${location.origin}`;
  return error.error_description ?? error.error ?? error.message;
}

function refused(message, code = "E_UNAUTHENTICATED") {
  return new Refusal({ code, message });
}
