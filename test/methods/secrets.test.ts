import { expect, onTestFinished, test, vi } from 'vitest';
import { Secrets } from '../../src/outbound/secrets.js';

test.each([
  ['X-Pinecone-API-Version', '2024-07', false],
  ['X-Company-Code', '100200', false],
  ['X-Author', 'Martin', false],
  ...['Northwind', 'nightly', 'workspace', 'postgres', 'DEUTSCHLAND'].map((word) => ['X-Tenant', word, false]),
  ['X-Tenant', 'qzvkxhwm', true],
  ...['X-Pin', 'X-Access-Code', 'X-Authorisation', 'X-Signature', 'X-Store-Code-Key'].map((name) => [
    name,
    '100200',
    true,
  ]),
])('whether %s: %s is a secret is %s', (name, value, isSecret) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('SETTING', String(value));
  const secrets = new Secrets();
  secrets.readNamed(String(name), { env: 'SETTING' });
  expect(secrets.scrub(`(${value})`)).toBe(isSecret ? '([redacted])' : `(${value})`);
});

test('a secret of a few digits is removed where it stands alone, and not from a longer number', () => {
  const secrets = new Secrets();
  secrets.note('123456');
  expect(secrets.scrubJson('[91234567,123456,"pin=123456","pin%20123456"]')).toBe(
    '[91234567,"[redacted]","pin=[redacted]","pin [redacted]"]',
  );
});
