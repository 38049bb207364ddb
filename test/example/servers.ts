import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';

const UNKNOWN_RECIPIENT = 'accounts@example.com';

/** A real SMTP server, which keeps what it is sent. It knows every address but one. */
export async function mailServer() {
  const received = [];
  const smtp = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    onRcptTo: ({ address }, _session, done) => done(address === UNKNOWN_RECIPIENT ? new Error('No such user') : null),
    async onData(stream, { envelope }, done) {
      const to = envelope.rcptTo.map(({ address }) => address);
      received.push({ from: envelope.mailFrom.address, to, raw: await text(stream) });
      done();
    },
  });
  await once(smtp.listen(0, '127.0.0.1'), 'listening');
  const close = () => new Promise((resolve) => smtp.close(resolve));
  return { url: `smtp://127.0.0.1:${smtp.server.address().port}`, received, close };
}

/** An HTTP server that keeps its requests, and answers each with the `[status, body]` that its `reply` gives. */
export async function webServer(reply) {
  const web = { url: '', requests: [], reply, close: () => server.close().closeAllConnections() };
  const server = createServer(async (request, response) => {
    web.requests.push({ url: request.url, headers: request.headers, body: await text(request) });
    const [status, body, headers] = await web.reply(request);
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  web.url = `http://127.0.0.1:${server.address().port}`;
  return web;
}

export const completion = (content, finish_reason = 'stop') => [
  200,
  { choices: [{ message: { role: 'assistant', content }, finish_reason }] },
];
