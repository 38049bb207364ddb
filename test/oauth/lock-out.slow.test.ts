import { beforeAll, beforeEach, expect, test } from 'vitest';
import { assistant, Browser } from '../support/oauth.js';
import { office, SETTINGS } from './office.js';

const PUBLIC = 'https://tools.example.com';
const site = office(async (project) => project.write({ 'toolc.yaml': { ...SETTINGS, console: true } }) ?? {});
let routes;
beforeAll(async () => {
  const env = { NODE_OPTIONS: '--require ./clock.cjs', TOOLC_PUBLIC_URL: PUBLIC };
  const replicas = await Promise.all([site.project.serve([], env), site.project.serve([], env)]);
  routes = replicas.map((it) => (url) => url.replace(PUBLIC, it.url));
});
beforeEach(nextMinute);

/** Each replica looks at its clock after each step, since two steps at once would be a jump that it does not believe. */
async function nextMinute() {
  site.wait(61_000);
  await Promise.all(routes.map((route) => assistant(PUBLIC, route).revoke('nothing')));
}

let turn = 0;
/** A browser behind a proxy that sends each request to the next replica. */
const at = (address) => new Browser(PUBLIC, (url) => routes[turn++ % 2](url), { 'x-forwarded-for': address });

async function attempt(browser, { email, password }, url = `${PUBLIC}/console`) {
  browser.cookies.delete('toolc_session');
  return (await browser.submit(await browser.open(url), { email, password })).status;
}

/** How many wrong passwords were looked at, of one from each address. */
async function guess({ email }, addresses) {
  const statuses = await Promise.all(addresses.map((it) => attempt(at(it), { email, password: 'a wrong guess' })));
  expect(statuses.filter((status) => status !== 401 && status !== 429)).toEqual([]);
  return statuses.filter((status) => status === 401).length;
}

test('strangers at a few addresses do not keep out an owner who has never signed in', async () => {
  const owner = await site.hire('new', 'viewer');
  expect(await guess(owner, Array(12).fill('203.0.113.1'))).toBe(10);
  expect(await attempt(at('203.0.113.1'), owner)).toBe(429);
  expect(await guess(owner, [...Array(10).fill('203.0.113.2'), ...Array(10).fill('203.0.113.3')])).toBe(13);
  const app = await assistant(PUBLIC, routes[0]).register();
  expect(await attempt(at('198.51.100.1'), owner, app.request().url)).toBe(200);
});

test("guesses from many addresses are limited, and the owner's browser and address still sign in", async () => {
  const owner = await site.hire('known', 'viewer');
  const laptop = at('198.51.100.2');
  expect(await attempt(laptop, owner)).toBe(200);
  await nextMinute();
  const addresses = Array.from({ length: 30 }, (_, n) => `192.0.2.${n}`);
  expect(await guess(owner, addresses)).toBe(20);
  expect(await attempt(at('198.51.100.2'), owner)).toBe(200);
  laptop.headers['x-forwarded-for'] = '198.51.100.3';
  expect(await attempt(laptop, owner)).toBe(200);

  // A browser is known only for whoever signed in with it, and until they are given a new password.
  const colleague = at('198.51.100.4');
  expect(await attempt(colleague, site.admin)).toBe(200);
  expect(await attempt(colleague, owner)).toBe(429);
  const password = await site.project.must('users', 'reset-password', owner.email);
  expect(await attempt(laptop, { ...owner, password })).toBe(429);
});

test("behind a proxy that hides addresses the owner's browser signs in, and has a limit of its own", async () => {
  const laptop = at('');
  expect(await attempt(laptop, site.admin)).toBe(200);
  expect(await guess(site.admin, Array(31).fill(''))).toBeLessThan(10);
  expect(await attempt(laptop, site.admin)).toBe(200);
  for (let n = 1; n < 10; n++) expect(await attempt(laptop, { ...site.admin, password: 'no' })).toBe(401);
  expect(await attempt(laptop, site.admin)).toBe(429);
});

test("past 50 strangers who wait for a hash, more are refused, and the owner's browser waits for none", async () => {
  const owner = await site.hire('patient', 'viewer');
  const at = (address) => new Browser(PUBLIC, routes[0], { 'x-forwarded-for': address });
  const laptop = at('198.51.100.9');
  expect(await attempt(laptop, owner)).toBe(200);
  const strangers = Array.from({ length: 80 }, (_, n) => at(`192.0.2.${100 + n}`));
  const pages = await Promise.all(strangers.map((it) => it.open(`${PUBLIC}/console`)));
  let hashed = 0;
  const answers = strangers.map(async (it, n) => {
    const answer = await it.submit(pages[n], { email: `nobody${n}@example.com`, password: 'a wrong guess' });
    if (answer.status === 401) hashed++;
    return answer;
  });
  await Promise.race(answers);
  expect(await attempt(laptop, owner)).toBe(200);
  expect(hashed).toBeLessThan(40);
  const refused = (await Promise.all(answers)).filter(({ status }) => status !== 401);
  expect(refused[0].text).toContain('Too many people are signing in');
  expect(hashed).toBeGreaterThan(50);
});
