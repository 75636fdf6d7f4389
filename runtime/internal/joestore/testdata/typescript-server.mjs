// A stateless /mcp/v2 on the TypeScript SDK, as a Node program such as JOE has it.
// It prints its port.
import { createServer } from 'node:http';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const listener = createServer(async (request, response) => {
  if (request.headers.authorization !== `Bearer ${process.argv[1]}`) {
    response.writeHead(401).end();
    return;
  }
  const server = new Server({ name: 'node', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: 'listSchemas', inputSchema: { type: 'object' } }] }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    if (params.name === 'crash') {
      await new Promise(resolve => setTimeout(() => resolve(response.destroy()), 100));
    }
    if (params.name !== 'listSchemas') {
      throw new Error(`no tool ${params.name}`);
    }
    return { content: [{ type: 'text', text: '["task"]' }] };
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(request, response);
});
listener.listen(0, '127.0.0.1', () => console.log(listener.address().port));
