import { afterAll, expect, test, vi } from 'vitest';
import catalog from '../../generated/catalog.json' with { type: 'json' };
import removeSuppression from '../../tools/contacts/remove_suppression.js';
import sendReply from '../../tools/inbox/send_reply.js';
import { sharedProject } from '../support/project.js';

// No key can run an operator tool over HTTP, so its handler is called as the function that it is.
vi.stubEnv('TOOLC_STATE_DIR', sharedProject().path('state'));
vi.stubEnv('SMTP_URL', undefined);
afterAll(() => vi.unstubAllEnvs());

const inOrg = (org) => ({ caller: { org, limits: {} } });

test('does as its example says, and refuses to do it twice', () => {
  const [{ input, output }] = catalog.tools.find(({ name }) => name === 'remove_suppression').examples;
  expect(removeSuppression(input, inOrg('example'))).toEqual(output);
  expect(() => removeSuppression(input, inOrg('example'))).toThrow('not suppressed');
});

test('lets that organization alone mail the address again, in whatever case it is typed', async () => {
  const reply = { thread_id: 'thr_unsubscribe', body: 'Welcome back.' };
  await expect(sendReply(reply, inOrg('other'))).rejects.toThrow('suppressed');
  removeSuppression({ email: 'Former-Subscriber@Example.com' }, inOrg('lifting'));
  await expect(sendReply(reply, inOrg('lifting'))).resolves.toMatchObject({ to: 'former-subscriber@example.com' });
  await expect(sendReply(reply, inOrg('other'))).rejects.toThrow('suppressed');
});

test('needs SEND_CAMPAIGNS when it gives a sending campaign a recipient', () => {
  const input = { email: 'closed-account@example.com' };
  const requireScope = vi.fn().mockImplementationOnce((scope) => {
    throw new Error(`Needs ${scope}`);
  });
  expect(() => removeSuppression(input, { ...inOrg('mailing'), requireScope })).toThrow('Needs SEND_CAMPAIGNS');
  expect(removeSuppression(input, { ...inOrg('mailing'), requireScope })).toEqual({ ...input, reason: 'bounced' });
});
