import { adapt } from '../../../src/dialects/adapt.js';
import { load } from '../load.js';
import { withProjects } from '../projects.js';
import type { Report } from '../report.js';
import { interleave } from '../sample.js';
import { buildWithKey, launcher } from '../server.js';

const text = { type: 'string' };
const input = {
  type: 'object',
  properties: {
    query: text,
    status: { type: 'string', enum: ['open', 'closed'] },
    limit: { type: 'integer', maximum: 100 },
    assignee: { type: ['string', 'null'] },
    range: { type: 'object', properties: { from: text, to: text } },
    labels: { type: 'object', additionalProperties: text },
    metadata: { type: 'object' },
  },
  required: ['query'],
  additionalProperties: false,
};
const PAYLOADS = {
  small: {
    query: 'blue widgets',
    limit: 20,
    range: { from: '2027-01-01' },
    labels: { team: 'sales' },
    metadata: { page: 1 },
  },
  large: {
    query: 'blue widgets',
    labels: Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`label ${index}`, 'yes'])),
  },
};

/** The same arguments, plain and as a model sends them in OpenAI's strict mode, with each kind of spelling. */
export function strict(report: Report): Promise<void> {
  const files = {
    'toolc.yaml': { version: 1, name: 'bench', scopes: { READ: 'Read' } },
    'tools/search.yaml': { name: 'search', description: 'Search.', class: 'read', scopes: ['READ'], input },
    'tools/search.ts': 'export default async (input) => input;',
  };
  return withProjects({ files }, async ({ files: project }) => {
    const headers = await buildWithKey(project);
    const server = await launcher(project)();
    const calling = (sent: object) => () =>
      load(server, { path: '/v1/ai/tools/search/call', headers, body: JSON.stringify(sent) });
    for (const [size, value] of Object.entries(PAYLOADS)) {
      const contenders = { plain: calling(value), strict: calling(adapt(input, 'openai-strict').encode(value)) };
      await interleave(1, contenders);
      const samples = await interleave(4, contenders);
      report.add(`plain calls, ${size}`, samples.plain.perSecond, 'a second');
      report.add(`strict-form calls, ${size}`, samples.strict.perSecond, 'a second');
      report.ratio(
        '  against plain',
        samples.strict.perSecond,
        samples.plain.perSecond,
        size === 'small' ? { atLeast: 0.8 } : undefined,
      );
    }
  });
}
