import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { directoryFolder, documentOf } from './install.js';

const HTTP_METHOD = /^(get|put|post|delete|options|head|patch|trace)$/;

/** The APIs of APIs.guru that have from `least` to `most` operations, in an order that only `seed` decides. */
export function* drawApis(seed: string, least: number, most: number): Generator<{ api: string; operations: number }> {
  const shuffled = globSync('**/*.json', { cwd: directoryFolder(), ignore: '_index.json' })
    .map((file) => file.replace(/\.json$/, ''))
    .map((api) => ({ api, rank: hash('sha256', `${seed} ${api}`) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1));
  for (const { api } of shuffled) {
    const { paths = {} } = JSON.parse(readFileSync(documentOf(api), 'utf8'));
    const keys = Object.values<object>(paths).flatMap(Object.keys);
    const operations = keys.filter((key) => HTTP_METHOD.test(key)).length;
    if (operations >= least && operations <= most) yield { api, operations };
  }
}
