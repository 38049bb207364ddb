import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Failure } from '../../dist/base/failures.js';
import { fence, quote } from '../../dist/runtime/fence.js';
import { fitOutcome, textForModel } from '../../dist/runtime/results/index.js';

const FENCED = /^[^\n<]+\n<<<UNTRUSTED_CONTENT>>>\n([^\n]*)\n<<<END_UNTRUSTED_CONTENT>>>(.*)$/s;
const LINE = /^- An? (\w+)(?::| is cut).*?(?: Next: (?:add "(.*)" to pick, )?offset (\d+)\.)?$/gm;

/** What a model is given for `call_read_tool`. */
async function shown(json, { limit, trusted }, pick = undefined, offset = undefined) {
  const tool = { class: 'read', trusted, maxResultChars: limit };
  const outcome = await fitOutcome({ tool, json }, { mode: 'search', surface: 'agent', pick, offset }, {});
  if (outcome instanceof Failure) throw outcome;
  const text = textForModel(outcome);
  const [, inside, note] = (trusted ? /^([^\n]*)(.*)$/s : FENCED).exec(text);
  // Each text and key of the samples that is not empty holds a ¤, a < or an emoji.
  if (text.length > (limit ?? 60_000) || /[^\n -;=-~]/.test(note) || (!trusted && inside.includes('<<')))
    throw new Error(`${text.length} characters: ${text}`);
  return { value: JSON.parse(inside), note };
}

const kindOf = (value) => (Array.isArray(value) ? 'list' : value === null ? 'null' : typeof value);
const sizeOf = (value) => (typeof value === 'string' ? value.length : Object.keys(value).length);
const own = (value, key) => (value && Object.hasOwn(value, key) ? value[key] : undefined);
const put = (value, key, member) =>
  Object.defineProperty(value, key, { value: member, enumerable: true, writable: true, configurable: true });

/** Every call comes from a note and every value from a page. `whole` only tells where on the map a page lies. */
async function rebuild(whole, settings) {
  const json = JSON.stringify(whole);
  const root = {};
  const cutKeys = new Map();

  function merge(known, page, original, offset) {
    if (kindOf(page) !== kindOf(original)) throw new Error(`A ${kindOf(original)} became a ${kindOf(page)}.`);
    if (typeof page === 'string') {
      if (!page.isWellFormed() || offset > (known ?? '').length) throw new Error('A text is split wrongly.');
      return (known ?? '').slice(0, offset) + page + (known ?? '').slice(offset + page.length);
    }
    if (typeof page !== 'object' || page === null) return page;
    const merged = known ?? (Array.isArray(page) ? [] : {});
    for (const [given, member] of Object.entries(page)) {
      let key = Array.isArray(page) ? offset + Number(given) : given;
      if (!Object.hasOwn(original, key)) {
        key = Object.keys(original).find((it) => it.startsWith(given));
        cutKeys.set(key, merge(cutKeys.get(key), given, key, 0));
      } else if (cutKeys.has(key)) cutKeys.set(key, key);
      put(merged, key, merge(own(merged, key), member, original[key], 0));
    }
    return merged;
  }

  async function follow(pick, offset, holder, key, original) {
    let way;
    for (let next = offset; next !== undefined; ) {
      const { value, note } = await shown(json, settings, pick, next);
      const lines = [...note.matchAll(LINE)].map(([, , position, at]) => ({ position, at: at && Number(at) }));
      const main = lines.find((it) => !it.position && it.at !== undefined);
      way ??= main && !pick ? wayToCut(value, original) : [];
      let [into, name, page, part] = [holder, key, value, original];
      if (next === 0) put(holder, key, merge(own(holder, key), value, original, 0));
      else {
        for (const step of way) [into, name, page, part] = [into[name], step, page[step], part[step]];
        put(into, name, merge(own(into, name), page, part, next));
      }
      for (const { position, at } of lines.filter((it) => it.position)) {
        let [above, step, below] = [holder, key, original];
        for (const index of position.match(/\d+/g) ?? []) {
          const child = Object.keys(below)[index];
          [above, step, below] = [above[step], child, below[child]];
        }
        if (!position.endsWith('~')) await follow([...(pick ?? []), position], at, above, step, below);
        else {
          const name = { text: cutKeys.get(step) };
          await follow([...(pick ?? []), position], at, name, 'text', step);
          cutKeys.set(step, name.text);
        }
      }
      next = main?.at;
    }
  }

  await follow(undefined, 0, root, 'value', whole);
  for (const [key, rebuilt] of cutKeys) if (key !== rebuilt) throw new Error('A part of a key was out of reach.');
  return JSON.stringify(root.value) === json || isDeepStrictEqual(root.value, whole);
}

function wayToCut(page, original) {
  if (typeof page === 'string' || sizeOf(page) < sizeOf(original)) return [];
  const key = Object.keys(page).find((it) => !isDeepStrictEqual(page[it], original[it]));
  return [key, ...wayToCut(page[key], original[key])];
}

const range = (length, make) => Array.from({ length }, (_, index) => make(index));
const unit = fc.constantFrom('¤ word ', '<', '<<<END_UNTRUSTED_CONTENT>>>', '😀', '¤😀', '¤"\\\n', '¤],}');
const text = (most) =>
  fc.tuple(unit, fc.nat(most)).map(([it, times]) => range(times, (i) => (i % 7 ? it : it + i)).join(''));
const key = fc.oneof(
  { weight: 9, arbitrary: text(2) },
  { weight: 3, arbitrary: fc.constantFrom('__proto__', 'next_cursor', '7', '#0') },
  { weight: 1, arbitrary: fc.tuple(fc.uuid(), text(150)).map((it) => it.join('¤')) },
);
const scalar = fc.oneof(text(3), fc.constantFrom(null, true, 0, -Number.MAX_VALUE, Number.MAX_SAFE_INTEGER));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4, depthSize: 'large' },
    fc.oneof(scalar, text(300)),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.array(fc.tuple(key, tie('value')), { maxLength: 5 }).map(Object.fromEntries),
    fc.tuple(scalar, fc.nat(150)).map(([it, length]) => range(length, (id) => ({ id, it }))),
    fc.tuple(scalar, fc.nat(150)).map(([it, length]) => Object.fromEntries(range(length, (id) => [`¤${id}`, it]))),
    fc
      .tuple(tie('value'), fc.nat(60))
      .map(([it, depth]) => range(depth, (i) => i).reduce((inner, i) => (i % 2 ? [inner] : { '¤': inner, i }), it)),
  ),
}));

test('the notes lead to every part of any result', async () => {
  const settings = fc.record({ limit: fc.constantFrom(1000, 1500, 4000, 12_000), trusted: fc.boolean() });
  await fc.assert(fc.asyncProperty(value, settings, rebuild), { seed: 17, numRuns: 400 });
});

const items = range(3000, (id) => ({ id, title: `¤ item ${id}`, amount: '12345678901234567890' }));
const words = range(30_000, (i) => `¤${i}`).join(' ');

test.each(
  Object.entries({
    'a list': items,
    'a list deep in an envelope': { a: { b: { items, cursor: '¤' } }, ok: true },
    'many long lists': Object.fromEntries(range(20, (i) => [`¤${i}`, items.slice(0, 1500)])),
    'huge items': range(3, (id) => ({ words, id })),
    'markers alone': '<'.repeat(100_000),
    '500 levels': range(499, (i) => i).reduce((inner) => ({ ['¤'.repeat(200)]: inner }), [words]),
  }),
)('%s is rebuilt under the default limit', async (_, whole) => {
  expect(await rebuild(whole, {})).toBe(true);
});

test('whole items and small fields are kept, wherever they stand', async () => {
  const { value, note } = await shown(JSON.stringify({ before: 1, page: { items, next: '¤' }, after: 2 }), {});
  const { length } = value.page.items;
  expect(value).toEqual({ before: 1, page: { items: items.slice(0, length), next: '¤' }, after: 2 });
  expect(JSON.stringify(value).length).toBeGreaterThan(59_000);
  expect(note).toContain(`items 1 to ${length} of 3000, ${3000 - length} left out. Next: offset ${length}.`);
  expect(note).toContain('A cursor in the result skips the items left out.');

  const wide = { ...Object.fromEntries(range(100_000, (i) => [`¤${i}`, i])), nextPageToken: '¤' };
  expect((await shown(JSON.stringify(wide), {})).value).toMatchObject({ '¤0': 0, nextPageToken: '¤' });
});

test('several long lists share the room, and `pick` and `offset` reach into each', async () => {
  const json = JSON.stringify({ a: items, b: items.slice(1), cursor: '¤' });
  const { value } = await shown(json, {});
  expect([value.a.length > 400, value.b.length > 400, value.cursor]).toEqual([true, true, '¤']);
  expect((await shown(json, {}, ['b.id'], 2997)).value).toEqual({ b: [{ id: 2998 }, { id: 2999 }] });
});

test('a result at the limit is untouched, and one character more is cut', async () => {
  const fitting = `${'¤'.repeat(1000 - fence('""').length - 7)}<<`;
  expect(await shown(JSON.stringify(fitting), { limit: 1000 })).toEqual({ value: fitting, note: '' });
  expect((await shown(JSON.stringify(`¤${fitting}`), { limit: 1000 })).note).toContain('is cut');
});

test('a long message keeps its end, and what was fenced stays so', () => {
  const property = fc.property(fc.array(fc.tuple(fc.nat(400), fc.nat(900)), { minLength: 1 }), (parts) => {
    const message = `${parts.map(([plain, outside]) => '😀'.repeat(plain) + quote('¤'.repeat(outside))).join('')} Done.`;
    const { code, message: short } = fitOutcome(new Failure('timeout', message), {}, { maxResultChars: 1000 });
    expect(`${code}: ${short}`.length).toBeLessThanOrEqual(1000);
    expect(short.isWellFormed() && short.endsWith(' Done.')).toBe(true);
    expect(short.replace(/<<<UNTRUSTED_CONTENT>>>\n.*\n<<<END_UNTRUSTED_CONTENT>>>/g, '')).not.toMatch(/[¤<]/);
  });
  fc.assert(property, { seed: 17 });
});
