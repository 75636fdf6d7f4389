// Lists a server's tools with the TypeScript v1 client, and prints their number and size.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const client = new Client({ name: 'list', version: '1' });
await client.connect(new StreamableHTTPClientTransport(new URL(process.argv.at(-1))));
const listed = await client.listTools();
console.log(listed.tools.length, Buffer.byteLength(JSON.stringify(listed)));
await client.close();
