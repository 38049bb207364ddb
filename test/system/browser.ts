import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { launchChromium } from '../../scripts/chromium.js';

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];
const WIDE = { width: 1024, height: 768 };
const PHONE = { width: 360, height: 740 };

/** Chromium for one test file. A page error, a CSP violation or a request that would leave loopback fails the test. */
export function sharedBrowser() {
  let browser;
  const faults = [];
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  return {
    /** A page with cookies of its own, which lasts for the test. */
    async newPage() {
      const context = await browser.newContext({ viewport: WIDE });
      context.setDefaultTimeout(20_000);
      const isOutside = ({ protocol, hostname }) => /^(http|ws)s?:$/.test(protocol) && !LOOPBACK.includes(hostname);
      await context.route(isOutside, (route) => route.abort());
      context.on('request', (request) => isOutside(new URL(request.url())) && faults.push(`Asked ${request.url()}`));
      context.on('weberror', (it) => faults.push(String(it.error())));
      context.on('console', (it) => /Content.Security.Policy/i.test(it.text()) && faults.push(it.text()));
      return context.newPage();
    },
    /** Gives the faults so far to a test that expects them. */
    takeFaults: () => faults.splice(0),
  };
}

/** Checks that the page fits a phone and a desktop. If SCREENSHOTS names a folder, saves it there, light and dark. */
export async function checkLayout(page, name) {
  const folder = process.env.SCREENSHOTS;
  for (const size of [PHONE, WIDE]) {
    await page.setViewportSize(size);
    expect(await page.evaluate('document.documentElement.scrollWidth'), `the width of ${name}`).toBe(size.width);
    for (const colorScheme of folder ? ['dark', 'light'] : []) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(folder, `${name}-${size.width}-${colorScheme}.png`), fullPage: true });
    }
  }
}

/** Replaces what a field holds, key by key, so that the page sees each half-typed value. */
export async function type(field, text) {
  await field.click();
  await field.press('ControlOrMeta+a');
  await field.press('Backspace');
  await field.pressSequentially(text);
}

/** Two clicks at one spot, 120 ms apart. The second lands on whatever is there by then. */
export async function doubleClick(target) {
  await target.click({ trial: true });
  const { x, y, width, height } = await target.boundingBox();
  const { mouse } = target.page();
  await mouse.move(x + width / 2, y + height / 2);
  for (const clickCount of [1, 2]) {
    const pause = sleep(clickCount === 1 ? 120 : 0);
    await Promise.all([mouse.down({ clickCount }), mouse.up({ clickCount }), pause]);
  }
}

/** Presses Tab until the target has the focus, which must then show. */
export async function tabTo(target) {
  const hasFocus = () => target.evaluate((it) => it.matches(':focus-visible'));
  for (let presses = 0; presses < 100 && !(await hasFocus()); presses++) await target.page().keyboard.press('Tab');
  expect(await hasFocus(), `Tab reaches ${target}`).toBe(true);
}

/** Does something that leads to another page, and waits for that page. */
export async function navigating(page, act) {
  await Promise.all([page.waitForEvent('load'), act()]);
}

/** Reaches a link or a button that leads to another page with Tab, and presses Enter. */
export async function follow(target) {
  await tabTo(target);
  await navigating(target.page(), () => target.page().keyboard.press('Enter'));
}

export const link = (page, name) => page.getByRole('link', { name, exact: true });
export const button = (page, name) => page.getByRole('button', { name, exact: true });
/** Clicks a button that submits its form. */
export const press = (page, name) => navigating(page, () => button(page, name).click());
export const heading = (page) => page.locator('h1').textContent();

export async function signIn(page, { email, password }) {
  await type(page.getByLabel('Email address'), email);
  await type(page.getByLabel('Password', { exact: true }), password);
  await press(page, 'Sign in');
}

/** Another tab, with the same cookies. */
export async function newTab(page, url) {
  const tab = await page.context().newPage();
  await tab.goto(url);
  return tab;
}
