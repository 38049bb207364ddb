import { expect, test } from 'vitest';
import catalog from '../../generated/catalog.json' with { type: 'json' };
import { consoleOf, develop } from '../support/console.js';
import { Browser } from '../support/oauth.js';
import { EVERY_SCOPE, example, tenant } from './example.js';

const made = example();

test('under toolc dev, the operator tools run in the console and for no key', async () => {
  const server = await develop(made);
  const browser = new Browser(server.url);
  await browser.open(server.link);
  const developer = await consoleOf(browser);
  const api = await tenant(made, server, EVERY_SCOPE, 'default');
  for (const name of ['remove_suppression', 'create_webhook']) {
    const [{ input, output }] = catalog.tools.find((tool) => tool.name === name).examples;
    expect((await api.action(name, input)).status).toBe(404);
    expect((await developer.run(name, input)).body).toMatchObject({ result: output });
  }
}, 60_000);
