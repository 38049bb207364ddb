import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { example, SENDER, tenant } from './example.js';

const UNKNOWN_RECIPIENT = 'accounts@example.com';

/** A real SMTP server, which keeps what it is sent. */
async function mailServer() {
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

const headersOf = (raw) =>
  raw
    .split('\r\n\r\n')[0]
    .replaceAll(/\r\n[ \t]/g, ' ')
    .split('\r\n');
const messagesOf = async (api, thread_id) => (await api.action('get_thread', { thread_id })).body.data.messages;
const refusal = (words) => ({ status: 422, body: { message: expect.stringContaining(words) } });

describe('with SMTP_URL', () => {
  const made = example();
  let smtp;
  let api;
  beforeAll(async () => {
    smtp = await mailServer();
    api = await tenant(made, await made.serve([], { SMTP_URL: smtp.url }), SENDER);
  });
  beforeEach(() => {
    smtp.received.length = 0;
  });
  afterAll(() => smtp.close());

  test("mails the contact from the thread's mailbox, and records the reply", async () => {
    const answer = await api.action('send_reply', { thread_id: 'thr_export', body: 'It is fixed now.' });
    expect(answer.body).toMatchObject({ data: { to: 'customer@example.com', delivery: 'smtp' } });
    expect(smtp.received).toEqual([
      { from: 'support@inbox.test', to: ['customer@example.com'], raw: expect.stringContaining('It is fixed now.') },
    ]);
    expect(headersOf(smtp.received[0].raw)).toEqual(
      expect.arrayContaining(['Subject: Re: The CSV export is empty', 'In-Reply-To: <export-3@example.com>']),
    );
    expect((await messagesOf(api, 'thr_export')).at(-1)).toMatchObject({
      direction: 'outbound',
      body: 'It is fixed now.',
    });
    expect(made.has('state/outbox')).toBe(false);
  });

  test('line breaks in the subject and the body stay text', async () => {
    const subject = 'Hello\r\nBcc: other@example.com';
    await api.action('send_reply', {
      thread_id: 'thr_pricing',
      subject,
      body: 'Cc: other@example.com\r\n.\r\nThe end',
    });
    expect(smtp.received).toMatchObject([{ to: ['prospect@example.com'], raw: expect.stringContaining('The end') }]);
    const headers = headersOf(smtp.received[0].raw);
    expect(headers.filter((line) => line.includes('other@'))).toEqual(['Subject: Hello Bcc: other@example.com']);
  });

  test('a subject that looks encoded is read as it was typed', async () => {
    const subject = '=?utf-8?Q?a=0D=0Ab?= hi';
    await api.action('send_reply', { thread_id: 'thr_pricing', subject, body: 'Hello' });
    expect(headersOf(smtp.received[0].raw)).toContain(`Subject: =?UTF-8?B?${btoa(subject)}?=`);
  });

  test('a suppressed contact is sent nothing', async () => {
    const answer = await api.action('send_reply', { thread_id: 'thr_unsubscribe', body: 'Come back' });
    expect(answer).toMatchObject(refusal('suppressed (unsubscribed)'));
    expect(smtp.received).toEqual([]);
  });

  test("the mail server's refusal is quoted inside the fence, and no reply is recorded", async () => {
    const answer = await api.action('send_reply', { thread_id: 'thr_invoice', body: 'Attached.' });
    expect(answer).toMatchObject(refusal('<<<UNTRUSTED_CONTENT>>>\n"550 No such user"'));
    expect(await messagesOf(api, 'thr_invoice')).toHaveLength(1);
  });

  test('a mail server that is down is a refusal that names the setting', async () => {
    const stopped = await mailServer();
    const offline = await tenant(made, await made.serve([], { SMTP_URL: stopped.url }), SENDER);
    await stopped.close();
    const answer = await offline.action('send_reply', { thread_id: 'thr_pricing', body: 'Hello' });
    expect(answer).toMatchObject(refusal('SMTP_URL'));
  });
});

describe('without SMTP_URL', () => {
  const made = example();

  test('writes an .eml file to the outbox and says so, unless the contact is suppressed', async () => {
    const api = await tenant(made, await made.serve(), SENDER);
    const { data } = (await api.action('send_reply', { thread_id: 'thr_pricing', body: 'A quote follows.' })).body;
    expect(data).toMatchObject({ delivery: 'outbox', note: expect.stringContaining('not sent') });
    const raw = made.read(`state/${data.file}`);
    expect(headersOf(raw)).toContain('To: Sample Prospect <prospect@example.com>');
    expect(raw).toContain('\r\n\r\nA quote follows.');

    expect(await api.action('send_reply', { thread_id: 'thr_unsubscribe', body: 'Hi' })).toMatchObject(
      refusal('suppressed'),
    );
    expect(readdirSync(made.path('state/outbox'))).toEqual([expect.stringMatching(/\.eml$/)]);
  });
});
