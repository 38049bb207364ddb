import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import catalog from '../../generated/catalog.json' with { type: 'json' };
import { client } from '../support/http.js';
import { CHECKOUT, sharedProject } from '../support/project.js';

export const EVERY_SCOPE = ['--scopes', '*,SEND_CAMPAIGNS,API_KEYS,WRITE_WORKSPACE'];
export const SENDER = [...EVERY_SCOPE, '--can-send'];
export const READ_AND_DRAFT = ['--preset', 'agent-read-and-draft'];

/** The tools that have a file in `tools/`, without those that `propose` adds. */
export const WRITTEN = catalog.tools.filter((tool) => !tool.proposes && !tool.readsProposals);

/** A copy of the example, so that no test writes to the checkout or uses a developer's own mail server or AI provider. */
export function example() {
  const made = sharedProject();
  for (const path of ['toolc.yaml', 'tools', 'prompts', 'generated'])
    cpSync(join(CHECKOUT, path), made.path(path), { recursive: true });
  for (const name of ['better-sqlite3', 'ics', 'nodemailer']) made.link(name);
  Object.assign(made.env, { TOOLC_STATE_DIR: made.path('state'), SMTP_URL: undefined, LLM_BASE_URL: undefined });
  return made;
}

/** A client with a new key. Unless `org` is given, it has an organization of its own, with untouched sample data. */
export async function tenant(made, server, grant, org = randomUUID()) {
  return client(server.url, await made.key(...grant, '--org', org));
}

export const idsOf = ({ threads }) => threads.map(({ id }) => id);

/** What a tool gives on `/v1/actions`, where it has to succeed. */
export async function dataOf(api, name, input = {}) {
  let answer = await api.action(name, input);
  if (answer.status === 202) answer = await api.get(`${answer.headers.get('location')}?wait=30`);
  expect(answer.status, answer.text).toBe(200);
  expect(answer.body, answer.text).toHaveProperty('data');
  return answer.body.data;
}

export const refusal = (words, status = 422) => ({ status, body: { message: expect.stringContaining(words) } });
