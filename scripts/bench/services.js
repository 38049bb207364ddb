// What the methods suite calls and compares with: `node services.js web | rpc | proxy URL`. Each prints its address.
import { createServer } from 'node:http';

const [role, upstream] = process.argv.slice(2);
const announce = (port) => console.log(`http://127.0.0.1:${port}`);
const record = { id: 'rec_1', status: 'open', labels: ['sample', 'bench'] };
const json = (value) => ['application/json', JSON.stringify(value)];
const REPLIES = {
  '/records/rec_1': json(record),
  '/token': json({ access_token: 'sample-access-token', refresh_token: 'sample-refresh-token', expires_in: 3600 }),
  '/graphql': json({ data: { record } }),
  '/chat/completions': json({ choices: [{ message: { content: record.id }, finish_reason: 'stop' }] }),
  '/soap': [
    'text/xml',
    '<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><Got><id>rec_1</id></Got></s:Body></s:Envelope>',
  ],
};

function serve(answer) {
  const server = createServer((request, response) => {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', async () => {
      const [type, body] = await answer(request.url, Buffer.concat(chunks));
      response.setHeader('content-type', type).end(body);
    });
  });
  server.listen(0, '127.0.0.1', () => announce(server.address().port));
}

if (role === 'web') serve((path) => REPLIES[path]);
else if (role === 'proxy') {
  const { request } = await import('undici');
  serve(async (_path, sent) => {
    const { body } = await request(`${upstream}/records/${encodeURIComponent(JSON.parse(sent).id)}`);
    return json(await body.json());
  });
} else {
  const { Server, ServerCredentials } = await import('@grpc/grpc-js');
  const same = (bytes) => bytes;
  const server = new Server();
  server.register('/Records/Get', (call, reply) => reply(null, call.request), same, same, 'unary');
  server.bindAsync('127.0.0.1:0', ServerCredentials.createInsecure(), (_error, port) => announce(port));
}
