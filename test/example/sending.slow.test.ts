import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { dataOf, example, refusal, SENDER, tenant } from './example.js';
import { mailServer } from './servers.js';

const headersOf = (raw) =>
  raw
    .split('\r\n\r\n')[0]
    .replaceAll(/\r\n[ \t]/g, ' ')
    .split('\r\n');
const messagesOf = async (api, thread_id) => (await api.action('get_thread', { thread_id })).body.data.messages;

describe('with SMTP_URL', () => {
  const made = example();
  let smtp;
  let server;
  let api;
  beforeAll(async () => {
    smtp = await mailServer();
    server = await made.serve([], { SMTP_URL: smtp.url });
    api = await tenant(made, server, SENDER);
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

  const mail = { mailbox_id: 'mbx_sales', to: 'new@example.com', subject: 'Hello', body: 'A first mail.' };
  const meeting = {
    mailbox_id: 'mbx_sales',
    to: 'new@example.com',
    title: 'Demo; seats, price',
    starts_at: '2099-01-15T10:00:00+01:00',
  };

  test('compose_email starts a conversation that a reply continues', async () => {
    const { thread_id } = await dataOf(api, 'compose_email', mail);
    await dataOf(api, 'send_reply', { thread_id, body: 'A second.' });
    expect(smtp.received).toMatchObject(Array(2).fill({ from: 'sales@inbox.test', to: ['new@example.com'] }));
    const [first, second] = smtp.received.map(({ raw }) => headersOf(raw));
    expect(second).toContain(first.find((line) => line.startsWith('Message-ID')).replace('Message-ID', 'In-Reply-To'));
    expect((await messagesOf(api, thread_id)).map(({ body }) => body)).toEqual(['A first mail.', 'A second.']);
  });

  test('book_meeting mails an invitation, in UTC', async () => {
    await dataOf(api, 'book_meeting', { ...meeting, minutes: 90 });
    expect(smtp.received).toMatchObject([
      { to: ['new@example.com'], raw: expect.stringMatching(/text\/calendar;.*method=REQUEST/) },
    ]);
    const [, attached] = /application\/ics.*?\r\n\r\n(.*?)\r\n--/s.exec(smtp.received[0].raw);
    const lines = Buffer.from(attached, 'base64')
      .toString()
      .replaceAll(/\r\n[ \t]/g, '')
      .split('\r\n');
    expect(lines).toEqual(
      expect.arrayContaining([
        'METHOD:REQUEST',
        'SUMMARY:Demo\\; seats\\, price',
        'DTSTART:20990115T090000Z',
        'DURATION:PT90M',
        expect.stringMatching(/^ORGANIZER.*:mailto:sales@inbox.test$/i),
        expect.stringMatching(/^ATTENDEE.*:mailto:new@example.com$/i),
      ]),
    );
  });

  test('run_placement_test mails each seed that is not suppressed', async () => {
    const run = async () => (await dataOf(api, 'run_placement_test', { mailbox_id: 'mbx_support' })).seeds;
    expect(await run()).toMatchObject([{ delivery: 'smtp' }, { delivery: 'smtp' }]);
    await dataOf(api, 'suppress_address', { email: 'seed-1@example.com' });
    expect(await run()).toMatchObject([
      { delivery: 'refused', note: expect.stringContaining('suppressed') },
      { delivery: 'smtp' },
    ]);
    expect(smtp.received.flatMap(({ to }) => to).sort()).toEqual([
      'seed-1@example.com',
      'seed-2@example.com',
      'seed-2@example.com',
    ]);
  });

  test.each([
    ['compose_email', 'suppressed (bounced)', { ...mail, to: 'Closed-Account@Example.com' }],
    ['compose_email', 'email', { ...mail, to: 'new@example.com, closed-account@example.com' }],
    ['compose_email', 'list_mailboxes', { ...mail, mailbox_id: 'mbx_none' }],
    ['book_meeting', 'suppressed (bounced)', { ...meeting, to: 'closed-account@example.com' }],
    ['book_meeting', 'future', { ...meeting, starts_at: '2020-01-15T10:00:00Z' }],
    ['book_meeting', 'title', { ...meeting, title: 'Demo\rATTENDEE:mailto:other@example.com' }],
  ])('%s refuses with "%s", and sends nothing', async (name, words, input) => {
    expect(await api.action(name, input)).toMatchObject(refusal(words));
    expect(smtp.received).toEqual([]);
  });

  test('a key limited to one mailbox sends from that one alone', async () => {
    const limited = await tenant(made, server, [...SENDER, '--limit', 'mailbox=mbx_support']);
    for (const [name, input] of Object.entries({
      compose_email: mail,
      book_meeting: meeting,
      run_placement_test: {},
    })) {
      expect(await limited.action(name, { ...input, mailbox_id: 'mbx_sales' })).toMatchObject(refusal('No mailbox'));
      await dataOf(limited, name, { ...input, mailbox_id: 'mbx_support' });
    }
    expect(smtp.received.map(({ from }) => from)).toEqual(Array(4).fill('support@inbox.test'));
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
