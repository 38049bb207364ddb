import { beforeAll, describe, expect, test } from 'vitest';
import { isAllowed, isPublicAddress } from '../../src/outbound/addresses.js';
import { sharedProject, tool } from '../support/project.js';
import { reply, served, upstream } from './upstream.js';

describe('addresses, which are judged and never connected to', () => {
  test.each(['8.8.8.8', '172.32.0.1', '100.128.0.1', '2606:4700::1111', '::ffff:8.8.8.8'])('%s is public', (address) =>
    expect(isPublicAddress(address)).toBe(true),
  );

  test.each([
    ['loopback', ['127.0.0.1', '127.9.9.9', '::1', '0x7f.1', '2130706433']],
    ['unspecified', ['0.0.0.0', '0.1.2.3', '::']],
    ['private', ['10.0.0.1', '172.16.0.1', '192.168.1.1', '100.64.0.1', 'fd00::1', 'fec0::1']],
    ['link-local', ['169.254.0.1', 'fe80::1', 'fe80::1%eth0']],
    ['reserved', ['192.0.0.1', '192.0.2.1', '198.18.0.1', '240.0.0.1', '2001:db8::1']],
    ['multicast and broadcast', ['224.0.0.1', '255.255.255.255', 'ff02::1']],
    ['IPv4 inside IPv6', ['::ffff:10.0.0.1', '::ffff:7f00:1', '::7f00:1', '64:ff9b::a00:1', '2002:a00:1::', '2001::1']],
    ['malformed', ['', 'localhost', '1.2.3.4.5']],
  ])('%s ones are not', (_, addresses) => expect(addresses.filter(isPublicAddress)).toEqual([]));

  test.each([
    ['http://orders.internal:9/', 'Orders.Internal', true],
    ['https://orders.internal/', 'orders.internal:443', true],
    ['http://[fd00::1]:8080/', '[fd00::1]:8080', true],
    ['http://orders.internal/', 'orders.internal:443', false],
    ['http://x.orders.internal/', 'orders.internal', false],
  ])('%s against the entry %s is %s', (url, entry, is) => expect(isAllowed(new URL(url), [entry])).toBe(is));
});

const [named, allowed, unnamed] = await Promise.all([upstream(), upstream(), upstream()]);

describe('a redirect', () => {
  const made = sharedProject({
    'toolc.yaml': { version: 1, name: 'sample', egress: { allow: [`127.0.0.1:${allowed.port}`] } },
    ...tool('read', { http: { method: 'GET', path: named.url } }),
    ...tool('write', { class: 'write', http: { method: 'POST', path: named.url, bodyTemplate: { a: 1 } } }),
  });
  let call;
  beforeAll(async () => {
    ({ call } = await served(made));
  });
  const to = (location, status = 302) => reply(status, '', { location });
  const failure = (text) => ({ status: 502, message: expect.stringContaining(text) });

  test.each(['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]'])(
    'to an origin on %s that nothing names is refused',
    async (host) => {
      named.answers(to(`http://${host}:${unnamed.port}/`));
      expect(await call('read')).toMatchObject(failure('egress.allow'));
      expect([named.requests.length, unnamed.requests.length]).toEqual([1, 0]);
    },
  );

  test('to what egress.allow names is followed, and the next is judged again', async () => {
    named.answers(to(allowed.url));
    allowed.answers(reply(200, [1]), to(unnamed.url));
    expect((await call('read')).result).toEqual([1]);
    expect(await call('read')).toMatchObject(failure('egress.allow'));
    expect(unnamed.requests).toEqual([]);
  });

  test('to another scheme is refused', async () => {
    named.answers(to(`ftp://127.0.0.1:${allowed.port}/`));
    expect(await call('read')).toMatchObject(failure('Only http and https'));
  });

  test('to an address in raw UTF-8 keeps its bytes', async () => {
    named.answers(to(Buffer.from('/é').toString('latin1')), reply(200));
    await call('read');
    expect(named.last.url).toBe('/%C3%A9');
  });

  test('is followed five times', async () => {
    named.answers(to('/again'));
    expect(await call('read')).toMatchObject(failure('without end'));
    expect(named.requests).toHaveLength(6);
  });

  test('takes no body to another origin', async () => {
    named.answers(to(allowed.url, 307), to(allowed.url, 303));
    expect(await call('write')).toMatchObject(failure('another origin'));
    expect((await call('write')).status).toBe(200);
    expect(allowed.requests).toMatchObject([{ method: 'GET', text: '' }]);
  });

  test('does not make a write that was moved look done', async () => {
    named.answers(to('/new', 301), reply(200));
    expect(await call('write')).toMatchObject(failure('has moved'));
  });
});
