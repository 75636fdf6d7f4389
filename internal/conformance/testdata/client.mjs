// Discovers, searches, understands, saves and reads back one record through an
// official TypeScript client, which checks each result against its listed schema.
const [kind, url, token] = process.argv.slice(1);
const { Client, StreamableHTTPClientTransport } = kind === "v1"
  ? {
      ...(await import("@modelcontextprotocol/sdk/client/index.js")),
      ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
    }
  : await import("@modelcontextprotocol/client");

const client = new Client({ name: "test", version: "1" }, kind === "v2-modern" ? { versionNegotiation: { mode: "auto" } } : {});
const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } });
await client.connect(transport);
const { tools } = await client.listTools();

async function call(name, args) {
  const result = await client.callTool({ name, arguments: args });
  return result.isError ? JSON.parse(result.content[0].text) : result.structuredContent;
}

const { schemas } = await call("listSchemas", {});
await call("hydrate", { itemtypes: ["task"] });
const { items } = await call("search", { itemtype: "task", limit: 5, flatten: true });
const { object } = await call("understandObject", { _id: items[0]._id });
const change = { object: { _id: object._id, _rev: object._rev, name: `Saved by ${kind}` } };
await call("saveObject", change);

console.log(JSON.stringify({
  revision: transport.protocolVersion,
  tools: tools.length,
  discovered: schemas.includes("task"),
  name: (await call("getObject", { _id: object._id })).name,
  stale: (await call("saveObject", { object: { ...change.object, name: "Lost" } })).code,
}));
await client.close();
