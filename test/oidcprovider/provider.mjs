// Runs oidc-provider on a free port of loopback, and prints its address. The one argument is JSON; see provider.go.
import http from "node:http";
import https from "node:https";
import process from "node:process";
import { URL } from "node:url";
import Provider from "oidc-provider";

const { issuer, clients, users, key, tls } = JSON.parse(process.argv[1]);

// The browser names its user in a cookie, in place of typing a password, and consents to all that is asked.
async function interact(provider, request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const accountId = /(?:^|; )user=([^;]*)/.exec(request.headers.cookie)?.[1];
  if (!Object.hasOwn(users, accountId)) {
    return provider.interactionFinished(request, response, { error: "access_denied", error_description: "<b>no such user</b>" });
  }
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  return provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

const server = tls ? https.createServer(tls) : http.createServer();
server.listen(0, "127.0.0.1", () => {
  const address = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  const outside = new URL(issuer || address);
  const mount = outside.pathname.replace(/\/$/, "");
  const provider = new Provider(issuer || address, {
    clients,
    jwks: { keys: [key] },
    claims: { openid: ["sub"], email: ["email"], profile: ["name"], groups: ["groups"], "federated:id": ["federated_claims"] },
    conformIdTokenClaims: false,
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    interactions: { url: (_, interaction) => `${mount}/interaction/${interaction.uid}` },
    issueRefreshToken: (_, client) => client.grantTypeAllowed("refresh_token"),
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: (use) => ({ sub, ...users[sub].claims, ...(use === "userinfo" && users[sub].userInfo) }),
    }),
  });
  const serve = provider.callback();
  server.on("request", (request, response) => {
    request.headers.host = outside.host;
    request.originalUrl = request.url;
    request.url = request.url.slice(mount.length);
    if (request.url.startsWith("/interaction/")) {
      interact(provider, request, response).catch((error) => response.writeHead(400).end(String(error)));
    } else {
      serve(request, response);
    }
  });
  process.stdout.write(`listening on ${address}\n`);
});
