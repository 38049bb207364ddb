import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { client } from '../support/http.js';
import { CHECKOUT, sharedProject } from '../support/project.js';

export const EVERY_SCOPE = ['--scopes', '*,SEND_CAMPAIGNS'];
export const SENDER = [...EVERY_SCOPE, '--can-send'];
export const READ_AND_DRAFT = ['--preset', 'agent-read-and-draft'];

/** A copy of the example, so that no test writes to the checkout or mails through a developer's own SMTP_URL. */
export function example() {
  const made = sharedProject();
  for (const path of ['toolc.yaml', 'tools', 'generated'])
    cpSync(join(CHECKOUT, path), made.path(path), { recursive: true });
  for (const name of ['better-sqlite3', 'nodemailer']) made.link(name);
  Object.assign(made.env, { TOOLC_STATE_DIR: made.path('state'), SMTP_URL: undefined });
  return made;
}

/** A client with a new key. Unless `org` is given, it has an organization of its own, with untouched sample data. */
export async function tenant(made, server, grant, org = randomUUID()) {
  return client(server.url, await made.key(...grant, '--org', org));
}

export const idsOf = ({ threads }) => threads.map(({ id }) => id);
