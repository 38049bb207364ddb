import fc from 'fast-check';
import { expect, test } from 'vitest';
import { client } from '../support/http.js';
import { project, tool, typecheck } from '../support/project.js';

const settings = { 'toolc.yaml': { version: 1, name: 'sample', scopes: { A: 'a' } } };

test.each(['module', 'commonjs'])(
  'in a %s project, tsc points at a handler that no longer fits, and generate leaves it alone',
  async (type) => {
    const made = project({ 'package.json': { type } });
    await made.must('init');
    expect(await typecheck(made)).toMatchObject({ code: 0, stdout: '' });

    const edited = `${made.read('tools/greet.ts')}// edited\n`;
    made.write({
      'tools/greet.ts': edited,
      'tools/greet.yaml': made.read('tools/greet.yaml').replace('language:', 'tongue:'),
    });
    await made.must('generate');

    const { code, stdout } = await typecheck(made);
    expect(code).not.toBe(0);
    expect(stdout).toMatch(/^tools\/greet.ts.*'language'/);
    expect(made.read('tools/greet.ts')).toBe(edited);
  },
);

test('types say what schemas say', async () => {
  const properties = {
    pair: { type: 'array', prefixItems: [{ type: 'string' }, { type: 'number' }], items: false, minItems: 2 },
    few: { type: 'array', items: { enum: ['a', 'b'] }, maxItems: 3 },
    note: { type: ['string', 'null'] },
    counts: { type: 'object', additionalProperties: { type: 'integer' } },
    free: { type: 'object' },
    any: {},
    page: { $ref: '_shared.yaml#/Page' },
    tree: { $ref: '#/$defs/Tree' },
    either: { oneOf: [{ properties: { kind: { const: 'x' } }, required: ['kind'] }, { type: 'boolean' }] },
    org: { type: 'string' },
  };
  const $defs = { Tree: { anyOf: [{ type: 'string' }, { type: 'array', items: { $ref: '#/$defs/Tree' } }] } };
  const made = project({
    ...settings,
    'tools/_shared.yaml': { Page: { type: 'object', properties: { size: { type: 'integer', default: 20 } } } },
    'tools/_setup.ts': 'export const services = { clock: () => 1 };',
    ...tool('shapes', {
      input: {
        properties,
        required: Object.keys(properties),
        $defs,
        if: { required: ['note'] },
        then: { properties: { extra: { type: 'integer' } } },
      },
      output: { $ref: '_shared.yaml#/Page' },
      bind: { org: 'caller.org' },
    }),
    'tools/shapes.ts': `
      import type { Handler, Input, Output, Tools } from '../generated/types.js';
      type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
      type In = Input<'shapes'>;
      export const same: true[] = [] as (
        | Same<In['pair'], [string, number]>
        | Same<In['few'], ('a' | 'b')[]>
        | Same<In['note'], string | null>
        | Same<In['counts'], { [k: string]: number }>
        | Same<In['free'], { [k: string]: unknown }>
        | Same<In['any'], unknown>
        | Same<In['page'], { size: number }>
        | Same<Output<'shapes'>, { size?: number }>
        | Same<In['either'], { kind: 'x' } | boolean>
        | Same<In['org'], string>
        | Same<In['extra'], number | undefined>
        | Same<'org' extends keyof Tools['shapes']['arguments'] ? 1 : 0, 0>
      )[];
      export const tree: In['tree'] = ['a', [['b']]];
      const handler: Handler<'shapes'> = (_input, { services, requireScope }) => {
        // @ts-expect-error the scope is not declared
        requireScope('B');
        return { size: services.clock() };
      };
      export default handler;`,
  });
  await made.must('generate');
  expect(await typecheck(made)).toMatchObject({ code: 0, stdout: '' });
});

test('no text in a definition becomes code', async () => {
  const pieces = [
    '*/',
    '/*',
    '`',
    '${boom}',
    '"',
    "'",
    '\\',
    '\n',
    '\r',
    '\u2028',
    '{{name}}',
    '{',
    '}',
    ' */\n',
    '@ts-expect-error',
  ];
  const text = fc
    .array(fc.constantFrom(...pieces, 'throw boom;', ': ', '(', ')'), { minLength: 1, maxLength: 8 })
    .map((it) => `${it.join('')}.`);
  const texts = fc.sample(text, { seed: 2, numRuns: 60 });
  const keys = [
    '$ref',
    '$id',
    'tsType',
    'enum',
    'type',
    'default',
    'properties',
    'definitions',
    '[k: string]',
    '',
    '0',
  ];
  const files = texts.map((it, index) => {
    const property = {
      type: 'string',
      title: it,
      description: it,
      enum: [it, 'x'],
      tsType: 'boom',
      tsEnumNames: ['boom', 'b'],
    };
    const properties = {
      [it]: property,
      [keys[index % keys.length]]: { type: 'array', items: property },
      data: { const: { $ref: it } },
    };
    return tool(`t${index}`, {
      title: it,
      description: it,
      deprecated: it,
      input: { properties },
      output: { description: it, properties },
    });
  });
  const names = ['delete', 'tools', 'a-b', 'a_b', 'constructor', 'promise', '_', '_1'].map((name, index) => ({
    [`tools/it's ${index}.yaml`]: { name, description: 'Awkwardly named.', class: 'read', scopes: [] },
  }));
  const made = project(Object.assign({}, settings, ...files, ...names));
  await made.must('generate');

  expect(await typecheck(made)).toMatchObject({ code: 0, stdout: '' });
  await made.must('build');
  const api = client((await made.serveBuilt()).url, await made.key('--scopes', 'A'));
  for (const name of await api.names()) expect((await api.call(name)).body.code).toBe('not_implemented');
  const listed = (await api.get('/v1/ai/tools')).body.data.find(({ name }) => name === 't7');
  expect(listed.description).toContain(texts[7].trim());
});
