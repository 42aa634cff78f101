// A real OpenID Connect issuer on a free loopback port. It prints its URL, and signs in any name.
// Usage: node issuer.mjs '{"keys": [private JWKs], "claims": {"ada": {…}}, "seconds": {"ada": 2}}'
import { createServer } from "node:http";
import Provider from "oidc-provider";

const { keys, claims, seconds } = JSON.parse(process.argv[2]);
console.info = console.warn = () => {}; // Notices that the defaults are for development.

const server = createServer();
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const url = `http://127.0.0.1:${server.address().port}`;

const provider = new Provider(url, {
  jwks: { keys },
  cookies: { keys: [crypto.randomUUID()] },
  clients: [
    {
      client_id: "kg-cli",
      application_type: "native",
      token_endpoint_auth_method: "none",
      grant_types: ["authorization_code", "refresh_token"],
      redirect_uris: ["http://127.0.0.1/callback", "http://127.0.0.1/"],
    },
  ],
  clientBasedCORS: (_, origin) => new URL(origin).hostname === "127.0.0.1",
  pkce: { required: () => true },
  ttl: { AccessToken: (_, token) => seconds[token.accountId] ?? 600 },
  extraTokenClaims: (_, token) => claims[token.accountId],
  features: {
    registration: { enabled: true },
    revocation: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo: (_, audience) => ({ audience, scope: "", accessTokenFormat: "jwt" }),
    },
  },
});
provider.use(async (context, next) => {
  // oidc-provider has no setting that lets a web page register a client.
  if (context.path === "/reg") {
    context.set({ "Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "content-type" });
  }
  const isPreflight = context.path === "/reg" && context.method === "OPTIONS";
  if (isPreflight || context.path === "/favicon.ico") return void (context.status = 204);
  await next();
  // Its own pages load a font from the internet.
  if (typeof context.body === "string") context.body = context.body.replaceAll(/@import url\(.*?\);/g, "");
});
provider.on("server_error", (_, error) => console.error(error));
server.on("request", provider.callback());
console.log(url);
