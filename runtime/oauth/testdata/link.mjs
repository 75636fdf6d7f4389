// Links an account with one of the TypeScript SDK's OAuth clients. It prints each
// step as a line, and reads a line back where the test has to act.
import { createInterface } from "node:readline";

const [major, serverUrl, redirectUrl] = process.argv.slice(1);
const sdk = major === "v1"
  ? {
      ...(await import("@modelcontextprotocol/sdk/client/index.js")),
      ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      ...(await import("@modelcontextprotocol/sdk/client/auth.js")),
    }
  : await import("@modelcontextprotocol/client");
const answers = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const ask = async (line) => (console.log(line), (await answers.next()).value);

const kept = {};
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "TypeScript assistant", redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (state) => void (kept.discovery = state),
  invalidateCredentials: (what) => void delete kept[what],
  redirectToAuthorization: (url) => void (kept.signInAt = url),
};
const newTransport = () => new sdk.StreamableHTTPClientTransport(new URL(serverUrl), { authProvider });
const newClient = () => new sdk.Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
const unlessUnauthorized = (error) => {
  if (!kept.signInAt) throw error;
  return "asked to sign in";
};

const first = newTransport();
await newClient().connect(first).catch(unlessUnauthorized);
const back = new URL(await ask(kept.signInAt.href)).searchParams;
await first.finishAuth(major === "v1" ? back.get("code") : back);
delete kept.signInAt;

const client = newClient();
await client.connect(newTransport());
const whoami = async () => (await client.callTool({ name: "whoami", arguments: {} })).structuredContent.user;
console.log(await whoami());

const spent = kept.tokens.refresh_token;
kept.tokens.access_token = "expired";
console.log(await whoami(), kept.tokens.refresh_token === spent ? "without a refresh" : "after a refresh");

await ask("revoke");
console.log(await whoami().catch(unlessUnauthorized));
process.exit(0);
