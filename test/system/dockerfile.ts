import { cpSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { Outside } from './outside.js';

/** The package manager is on the PATH already. */
export const isSetUp = (line) => /--global|corepack/.test(line);

/** Takes a Dockerfile's steps by hand, with `context` as its first stage's /app. Gives the image's server, and a key. */
export async function followDockerfile(context, file) {
  const [first, last] = context.read(file).split('FROM node:24-slim');
  const [stage, image] = [new Outside(), new Outside({ PORT: '0', TOOLC_STATE_DIR: 'data' })];
  onTestFinished(() => Promise.all([stage.remove(), image.remove()]));
  let dir = '.';
  for (const [, word, rest] of first.matchAll(/^(RUN|WORKDIR) (.*)$/gm)) {
    if (word === 'WORKDIR') dir = rest === '/app' ? '.' : JSON.parse(rest);
    else if (!isSetUp(rest))
      await context.exec('bash', '-ec', `cd ${dir}\n${rest.replaceAll(' /build', ` "${stage.path('build')}"`)}`);
  }

  const copies = [...last.matchAll(/^COPY (.*)$/gm)].map(([, rest]) => rest);
  expect(copies).toEqual(['--from=build /build build']);
  cpSync(stage.path('build'), image.path('build'), { recursive: true, verbatimSymlinks: true });
  await stage.remove();
  const [program, ...args] = JSON.parse(/^CMD (.*)$/m.exec(last)[1]);
  const key = await image.exec(program, ...args, 'keys', 'create', '--preset', 'agent');
  return { server: await image.start(program, args), key };
}
