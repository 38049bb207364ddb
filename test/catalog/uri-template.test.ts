import { posix } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UriTemplate } from '../../src/base/uri-template.js';
import { checkResourceOverlaps } from '../../src/catalog/checks/resource.js';
import { Findings } from '../../src/catalog/diagnostics.js';

const RUNS = { seed: 1, numRuns: 1000 };
const textOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 5 });

test('a URI that is made of values is read as those values', () => {
  const template = new UriTemplate('x://{a}/v.{+b}/end{?c,d}');
  const word = textOf('a', 'é', '😀', ' ', '&', '=', '+', '{', '$&', 'x.', '%x');
  const values = fc.record(
    {
      a: word,
      b: fc.array(word, { minLength: 1 }).map((it) => it.join('/')),
      c: fc.string({ unit: 'grapheme' }),
      d: fc.string(),
    },
    { requiredKeys: ['a', 'b'] },
  );
  fc.assert(
    fc.property(values, (it) => {
      expect(template.match(template.expand(it))).toEqual(it);
    }),
    RUNS,
  );
});

test('a path stays below its root, however often it is decoded', () => {
  const template = new UriTemplate('x://root/{+path}');
  let matched = 0;
  fc.assert(
    fc.property(
      textOf('a', 'b', '.', '..', '/', '%2F', '%2e', '%25', '2F', '2e', '\\', '%5c', '?', '%23'),
      (written) => {
        const path = template.match(`x://root/${written}`)?.path;
        if (path === undefined) return;
        matched++;
        expect(posix.join('/root', path)).toBe(`/root/${path}`);
        expect(new URL(`x://host/root/${path}`).pathname).toBe(`/root/${path}`);
        expect(unescape(path)).toBe(path);
      },
    ),
    RUNS,
  );
  expect(matched).toBeGreaterThan(50);
});

test('two templates are refused exactly if some URI fits both', () => {
  const segment = fc.constantFrom('a', 'b', 'ab', '{}', 'a{}', '{}b', '{+}');
  const template = fc
    .array(segment, { minLength: 1, maxLength: 3 })
    .filter((it) => it.filter((part) => part === '{+}').length < 2)
    .map((it) => `x:${it.map((part, index) => part.replace('}', `v${index}}`)).join('/')}`);
  const words = ['a', 'b', 'ab'];
  const paths = (depth) =>
    depth === 1 ? words : paths(depth - 1).flatMap((it) => words.map((word) => `${it}/${word}`));
  const uris = [1, 2, 3, 4].flatMap(paths).map((it) => `x:${it}`);
  fc.assert(
    fc.property(template, template, (...pair) => {
      const tools = pair.map((uri) => ({ name: 't', resource: { uri } }));
      const findings = new Findings();
      checkResourceOverlaps(tools, new Map([['t', { file: 't', path: [] }]]), findings);
      const [a, b] = pair.map((it) => new UriTemplate(it));
      expect(findings.errors > 0).toBe(uris.some((uri) => a.match(uri) && b.match(uri)));
    }),
    RUNS,
  );
});
