// The same get_task on the TypeScript SDK, stateless in the way that its manual
// gives: a server and a transport for each request. It reads the Go peer's database.
import { createServer } from "node:http";
import { DatabaseSync } from "node:sqlite";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

const one = new DatabaseSync(process.argv[1]).prepare("SELECT doc FROM tasks WHERE id = ?");
const text = z.string();
const contract = {
  inputSchema: z.object({ id: text }),
  outputSchema: z.object({
    _id: text, itemtype: text, created: text, updated: text, name: text, description: text, status: text,
    priority: z.number().int(), due: text, done: z.boolean(), owner: text, tags: z.array(text), cost: z.number().int(),
  }),
};

const web = createServer(async (request, response) => {
  const server = new McpServer({ name: "peer", version: "1" });
  server.registerTool("get_task", contract, async ({ id }) => {
    const { doc } = one.get(id);
    return { content: [{ type: "text", text: doc }], structuredContent: JSON.parse(doc) };
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
  response.on("close", () => server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response);
});
web.listen(0, "127.0.0.1", () => console.error(`listening address=127.0.0.1:${web.address().port}`));
