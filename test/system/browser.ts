import { join } from 'node:path';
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
