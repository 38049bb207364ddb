import { randomUUID } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Caller, quote, ToolError } from 'toolc/runtime';
import { workspaceOf } from './database.js';
import { requireMailbox } from './mailboxes.js';
import { stateDir } from './state-dir.js';

/** Name and address are kept apart, so that a comma or a bracket in a name cannot add a recipient. */
export interface Address {
  name: string;
  address: string;
}

export interface Mail {
  mailboxId: string;
  to: Address;
  subject: string;
  text: string;
  inReplyTo?: string;
  icalEvent?: { method: 'REQUEST'; content: string };
}

type Outgoing = Omit<Mail, 'mailboxId'> & { from: Address; messageId: string };

export interface Delivery {
  delivery: 'smtp' | 'outbox';
  note: string;
  file?: string;
}

/**
 * The only way that mail leaves, so every `send` tool honours mailbox limits and suppressions.
 * It sends over SMTP when `SMTP_URL` is set, and otherwise writes to the outbox folder.
 */
export async function sendMail(
  caller: Caller,
  { mailboxId, ...mail }: Mail,
): Promise<Delivery & { messageId: string }> {
  const { name, email } = requireMailbox(caller, mailboxId);
  const suppression = workspaceOf(caller).get<{ reason: string }>(
    'select reason from suppressions where org = @org and email = @email',
    { email: mail.to.address },
  );
  if (suppression) {
    throw new ToolError(
      `The address is suppressed (${suppression.reason}), so nothing was sent. Only a person can lift that.`,
    );
  }

  const messageId = `<${randomUUID()}@${email.split('@')[1]}>`;
  const outgoing = { ...mail, from: { name, address: email }, subject: await asLiteral(mail.subject), messageId };
  const url = process.env.SMTP_URL;
  return { ...(await (url ? sendOverSmtp(outgoing, url) : writeToOutbox(outgoing))), messageId };
}

/** A mail reader decodes whatever looks like `=?utf-8?Q?...?=`, so such a subject is encoded once more to show as typed. */
async function asLiteral(subject: string): Promise<string> {
  if (!subject.includes('=?')) return subject;
  const { encodeWord } = await import('nodemailer/lib/mime-funcs');
  return encodeWord(subject.replace(/[\r\n]+/g, ' '), 'B', 52);
}

async function sendOverSmtp(mail: Outgoing, url: string): Promise<Delivery> {
  // Imported on use, since most servers never send. It also encodes the headers, so a line break cannot start a new one.
  const { createTransport } = await import('nodemailer');
  try {
    await createTransport(url).sendMail(mail);
  } catch (error) {
    const { responseCode, response, syscall } = error as { responseCode?: number; response?: string; syscall?: string };
    if (responseCode) throw new ToolError(`The mail server refused, and nothing was sent.${quote(response ?? '')}`);
    if (syscall === 'connect' || syscall === 'getaddrinfo')
      throw new ToolError('The mail server cannot be reached, and nothing was sent. Check SMTP_URL, or try later.');
    // After any other failure the mail may have gone, so it must not read as a refusal that is safe to repeat.
    throw error;
  }
  return { delivery: 'smtp', note: 'The mail server accepted the mail.' };
}

async function writeToOutbox(mail: Outgoing): Promise<Delivery> {
  const { createTransport } = await import('nodemailer');
  const { message } = await createTransport({ streamTransport: true, newline: 'windows' }).sendMail(mail);
  const file = `outbox/${randomUUID()}.eml`;
  await mkdir(join(stateDir(), 'outbox'), { recursive: true });
  await writeFile(join(stateDir(), file), message);
  const note = 'SMTP_URL is not set, so the mail was written to the outbox folder and not sent.';
  return { delivery: 'outbox', note, file };
}
