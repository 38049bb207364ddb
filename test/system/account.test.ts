import { expect, test } from 'vitest';
import { office } from '../oauth/office.js';
import { assistant } from '../support/oauth.js';
import {
  button,
  checkLayout,
  doubleClick,
  follow,
  heading,
  link,
  navigating,
  newTab,
  press,
  sharedBrowser,
  signIn,
  tabTo,
  type,
} from './browser.js';

const site = office();
const browser = sharedBrowser();
const NEW = 'a much better password';

async function signedIn(person) {
  const page = await browser.newPage();
  await page.goto(site.url);
  await signIn(page, person);
  return page;
}
const connect = async (person, client_name, scope) =>
  (await assistant(site.url).register({ client_name })).connect(person, { scope });

test('an address with accents signs in, through a wrong password, a reload, a double click and Back', async () => {
  const password = await site.project.must('users', 'add', 'josé@müller.test', '--role', 'viewer');
  const page = await browser.newPage();
  await page.goto(site.url);
  await signIn(page, { email: 'Jose\u0301@MÜLLER.test ', password: 'not the password' });
  expect(await page.getByRole('alert').textContent()).toContain('do not match');
  await checkLayout(page, 'account-sign-in');
  await page.reload();
  await type(page.getByLabel('Email address'), 'josé@müller.test');
  await type(page.getByLabel('Password'), password);
  await doubleClick(button(page, 'Sign in'));
  await page.getByText('No assistant is connected').waitFor();
  await page.goBack();
  await page.goto(site.url);
  expect(await heading(page)).toBe('Your account');
});

test('a double click disconnects one assistant, and a stale tab acts for nobody', async () => {
  const person = await site.hire('ann', 'admin');
  const tokens = [];
  for (const name of ['<b>Notes</b>', 'Mail helper', 'Reader'])
    tokens.push(await connect(person, name, name === 'Reader' ? 'READ' : 'READ WRITE'));
  const working = async () => (await Promise.all(tokens.map(site.status))).filter((it) => it === 200).length;
  expect(await working()).toBe(3);
  const page = await signedIn(person);
  await checkLayout(page, 'account');
  expect(await page.locator('.rows b').count()).toBe(0);
  await doubleClick(button(page, 'Disconnect').first());
  await page.getByRole('status').waitFor();
  await page.reload();
  await expect.poll(working, { timeout: 5000 }).toBe(2);

  const [other, third] = [await newTab(page, site.url), await newTab(page, site.url)];
  await press(other, 'Sign out');
  await navigating(third, () => button(third, 'Disconnect').first().click());
  expect(await third.getByRole('alert').textContent()).toContain('session had ended');
  await signIn(other, site.admin);
  await press(page, 'Sign out');
  expect(await page.locator('main').innerText()).toMatch(/for another account.*admin@example.com/s);
  expect(await working()).toBe(2);
});

test('a password is changed by keyboard and a double click, which ends other sessions and grants', async () => {
  const person = await site.hire('bob', 'admin');
  const tokens = await connect(person, 'Helper', 'READ');
  const page = await signedIn(person);
  await follow(link(page, 'Change password'));
  async function enter(current) {
    await tabTo(page.getByLabel('Current password'));
    for (const text of [current, NEW, NEW]) {
      await page.keyboard.type(text);
      await page.keyboard.press('Tab');
    }
  }
  await enter('not the password');
  await navigating(page, () => page.keyboard.press('Enter'));
  expect(await page.getByRole('alert').textContent()).toContain('not your current password');
  await checkLayout(page, 'account-password');
  await enter(person.password);
  await doubleClick(button(page, 'Change password'));
  expect(await page.getByRole('status').textContent()).toContain('Your password has changed');
  await page.reload();
  expect(await heading(page)).toBe('Your account');
  expect((await person.open(`${site.url}/account`)).text).toContain('<h1>Sign in');
  await expect.poll(() => site.status(tokens), { timeout: 5000 }).toBe(401);
  expect((await person.openAs(`${site.url}/account`, person.email, NEW)).text).toContain('Your account');
});

test('what waits is reached by keyboard from the account page, until it expires', async () => {
  const person = await site.hire('cy', 'admin');
  const api = site.as(await connect(person, 'Helper', 'READ WRITE'));
  for (const text of 'abcdef') await api.call('erase', { text });
  const page = await signedIn(person);
  const waiting = page.locator('a[href*="/v1/confirm/"]');
  expect(await waiting.count()).toBe(5);
  await checkLayout(page, 'account-waiting');
  await follow(link(page, 'All that is waiting'));
  expect(await waiting.count()).toBe(6);
  await checkLayout(page, 'approvals-list');

  site.wait(31 * 60_000);
  await follow(waiting.first());
  expect(await heading(page)).toBe('Expired');
  await checkLayout(page, 'approval-expired');
  await follow(link(page, 'Your account'));
  await follow(link(page, 'Past decisions'));
  await checkLayout(page, 'approvals-decided');
  await follow(link(page, 'Your account'));
  await follow(button(page, 'Disconnect'));
  await page.getByText('No assistant is connected').waitFor();
  await follow(button(page, 'Sign out'));
  expect(await heading(page)).toBe('Sign in');
});
