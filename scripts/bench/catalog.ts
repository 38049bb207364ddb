import { dump } from 'js-yaml';
import type { FileTree } from '../scratch-project.js';

const RESOURCES = ['order', 'invoice', 'contact', 'ticket', 'shipment', 'product', 'booking', 'contract'];
const STATES = ['draft', 'open', 'on_hold', 'closed', 'cancelled', 'archived'];

const object = (properties: object, required: string[] = []) => ({ type: 'object', properties, required });
const shared = (name: string) => ({ $ref: `../_schemas.yaml#/${name}` });
const own = (name: string) => ({ $ref: `_schemas.yaml#/${name}` });
const yaml = (value: object) => dump(value, { noRefs: true });

const SHARED = {
  Id: { type: 'string', pattern: '^[a-z]+_[0-9]+$', description: 'An id, as another tool returned it.' },
  Money: object({ cents: { type: 'integer' }, currency: { enum: ['EUR', 'GBP', 'USD'] } }, ['cents', 'currency']),
  Address: object({ street: { type: 'string' }, city: { type: 'string' }, country: { type: 'string', maxLength: 2 } }),
  Note: object({ text: { type: 'string' }, replies: { type: 'array', items: { $ref: '#/Note' } } }, ['text']),
};

const RECORD = `{
  id: 'rec_' + index,
  title: 'Replacement parts for the warehouse in Rotterdam',
  status: 'open',
  total: { cents: 12_950, currency: 'EUR' },
  created_at: '2025-01-02T10:30:00Z',
  tags: ['priority', 'wholesale'],
}`;

/** What can be done to each resource. `n` numbers the resource, and makes its schemas unlike any other's. */
const operations = (n: number) => ({
  list: {
    class: 'read',
    input: object({
      query: { type: 'string', maxLength: 200 + n, description: 'Words to look for in the title.' },
      created_after: { type: 'string', format: 'date-time' },
      limit: { type: 'integer', minimum: 1, maximum: 1000, default: 20 },
    }),
    output: object({ items: { type: 'array', items: own('Record') }, next: { type: ['string', 'null'] } }, ['items']),
    examples: [{ input: { query: 'parts' }, output: { items: [], next: null } }],
    handler: '({ limit }) => ({ items: Array.from({ length: limit }, (_, index) => record(index)), next: null })',
  },
  get: {
    class: 'read',
    input: object({ id: shared('Id'), depth: { type: 'integer', minimum: 0, maximum: 3 + n, default: 0 } }, ['id']),
    output: own('Record'),
    handler: '({ id }) => ({ ...record(1), id })',
  },
  create: {
    class: 'write',
    input: object(
      {
        title: { type: 'string', minLength: 1, maxLength: 120 + n },
        ship_to: shared('Address'),
        lines: { type: 'array', items: object({ sku: { type: 'string' }, price: shared('Money') }, ['sku', 'price']) },
      },
      ['title'],
    ),
    output: own('Record'),
    examples: [{ input: { title: 'Spare parts', ship_to: { city: 'Rotterdam' } } }],
    handler: '({ title }) => ({ ...record(1), title })',
  },
  update: {
    class: 'write',
    input: object(
      {
        id: shared('Id'),
        change: {
          oneOf: [
            object({ kind: { const: 'move' }, status: { enum: STATES.slice(n % 4) } }, ['kind', 'status']),
            object({ kind: { const: 'comment' }, note: shared('Note') }, ['kind', 'note']),
          ],
        },
        metadata: { type: 'object', additionalProperties: { type: 'string', maxLength: 500 + n } },
      },
      ['id', 'change'],
    ),
    output: own('Record'),
    handler: '({ id }) => ({ ...record(1), id })',
  },
  share: {
    class: n % 2 === 0 ? 'send' : 'operator',
    input: object({ id: shared('Id'), to: { type: 'string', format: 'email', maxLength: 254 + n } }, ['id', 'to']),
    handler: '() => ({ shared: true })',
  },
});

/**
 * A project of `size` tools, five to a resource, with unions, maps, recursion, formats and schemas shared at two
 * levels. Every size from 5 up starts with list_, get_, create_, update_ and share_order_0.
 * Without handlers, `generate` has a stub to write for each tool.
 */
export function syntheticCatalog(size: number, { handlers = true, settings = {} } = {}): FileTree {
  const scopes = RESOURCES.flatMap((kind) => ['read', 'write'].map((verb) => [scopeOf(verb, kind), `May ${verb}`]));
  const files: FileTree = {
    'toolc.yaml': yaml({
      version: 1,
      name: 'bench',
      scopes: Object.fromEntries(scopes),
      toolsets: Object.fromEntries(RESOURCES.map((kind) => [kind, `Work with ${kind}s`])),
      ...settings,
    }),
    'tools/_schemas.yaml': yaml(SHARED),
    'tools/_record.ts': `export const record = (index: number) => (${RECORD});\n`,
  };
  for (let n = 0, left = size; left > 0; n++) {
    const kind = RESOURCES[n % RESOURCES.length] as string;
    const folder = `tools/${kind}_${n}`;
    files[`${folder}/_schemas.yaml`] = yaml({ Record: recordSchema(kind, n) });
    for (const [verb, { handler, ...definition }] of Object.entries(operations(n)).slice(0, left)) {
      const name = `${verb}_${kind}_${n}`;
      const description = `Use this to ${verb} the ${kind}s of region ${n}. Amounts are in cents, and times in UTC.`;
      const scopes = [scopeOf(definition.class === 'read' ? 'read' : 'write', kind)];
      files[`${folder}/${name}.yaml`] = yaml({ name, description, scopes, toolsets: [kind], ...definition });
      if (handlers)
        files[`${folder}/${name}.ts`] = `import { record } from '../_record.js';\n\nexport default async ${handler};\n`;
      left--;
    }
  }
  return files;
}

function scopeOf(verb: string, kind: string): string {
  return `${verb}_${kind}s`.toUpperCase();
}

function recordSchema(kind: string, n: number): object {
  const extras = Array.from({ length: n % 7 }, (_, i) => [`${kind}_field_${i}`, { type: i % 2 ? 'number' : 'string' }]);
  const properties = {
    id: shared('Id'),
    title: { type: 'string', description: `What this ${kind} of region ${n} is about.` },
    status: { type: 'string', enum: STATES },
    total: shared('Money'),
    created_at: { type: 'string', format: 'date-time' },
    tags: { type: 'array', items: { type: 'string' } },
    notes: { type: 'array', items: shared('Note') },
    ...Object.fromEntries(extras),
  };
  return object(properties, ['id', 'title', 'status']);
}
