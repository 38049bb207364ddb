import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Browser, connectAccount } from '../../scripts/sign-in.js';
import { CHECKOUT, CLI, project } from '../support/project.js';
import { CLIENT_SECRET, startVendor } from './vendor.js';

test("the manual's files and commands work as it says", async () => {
  const vendor = await startVendor();
  onTestFinished(() => void vendor.stop());
  const page = readFileSync(join(CHECKOUT, 'docs/connections.md'), 'utf8')
    .replaceAll('https://chat.example.com/oauth', vendor.url)
    .replaceAll('https://chat.example.com', vendor.url);
  const files = [...page.matchAll(/```yaml\n# (\S+)\n(.*?)```/gs)].map(([, path, text]) => [path, text]);
  const [setUp, call] = [...page.matchAll(/```sh\n(.*?)```/gs)].map(([, text]) => text);
  const made = project(Object.fromEntries(files));
  Object.assign(made.env, { CHAT_CLIENT_SECRET: CLIENT_SECRET, NODE: process.execPath, CLI });
  const shell = async (script, env = {}) => {
    const { code, stdout, stderr } = await made.run(
      'sh',
      ['-ec', script.replaceAll('npx toolc', '"$NODE" "$CLI"')],
      env,
    );
    expect(code, stderr).toBe(0);
    return stdout.trim();
  };

  const [password, KEY] = (await shell(`${setUp}echo "$KEY"`)).split('\n').slice(-2);
  const { url } = await made.serve();
  const answer = async () => JSON.parse(await shell(call, { URL: url, KEY }));
  const browser = new Browser(url);
  const link = (await answer()).connect_url;
  await connectAccount(browser, await browser.openAs(link, 'member@example.com', password), 'member');
  expect((await answer()).data.result).toEqual({ account: 'member' });
});
