// The work that toolc and every peer do, in one place so that it is the same.
import { hash } from 'node:crypto';

const STATUSES = ['open', 'shipped', 'cancelled'];
const LOCAL = /^(https?:\/\/)?(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;

export const INFO = { name: 'peer', version: '1.0.0' };
export const ARGUMENTS = {
  customerId: 'cus_12345',
  query: 'blue widgets',
  limit: 20,
  status: 'open',
  includeArchived: false,
};

const closed = (properties) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

/** Each tool has schemas of its own, so that nobody gains by keeping one for all. */
export function toolsOf(count) {
  return Array.from({ length: count }, (_, index) => ({
    name: `search_orders_${index}`,
    description: `Search the orders of one customer in region ${index} and return a summary of the matches.`,
    inputSchema: closed({
      customerId: { type: 'string', pattern: '^cus_[0-9]+$' },
      query: { type: 'string', minLength: 1, maxLength: 200 + index },
      limit: { type: 'integer', minimum: 1, maximum: 100 },
      status: { type: 'string', enum: STATUSES },
      includeArchived: { type: 'boolean' },
    }),
    outputSchema: closed({
      customerId: { type: 'string' },
      total: { type: 'number' },
      summary: { type: 'string', maxLength: 500 + index },
      orderIds: { type: 'array', items: { type: 'string' } },
    }),
  }));
}

/** The same, as someone who uses Zod would write it. */
export function zodToolsOf(count, z) {
  return toolsOf(count).map(({ name, description }, index) => ({
    name,
    description,
    inputSchema: z.strictObject({
      customerId: z.string().regex(/^cus_[0-9]+$/),
      query: z
        .string()
        .min(1)
        .max(200 + index),
      limit: z.number().int().min(1).max(100),
      status: z.enum(STATUSES),
      includeArchived: z.boolean(),
    }),
    outputSchema: z.strictObject({
      customerId: z.string(),
      total: z.number(),
      summary: z.string().max(500 + index),
      orderIds: z.array(z.string()),
    }),
  }));
}

/** The tool itself, with about 300 bytes of result. Its source is also toolc's handler. */
export const searchOrders = async ({ customerId, query, limit, status }) => ({
  customerId,
  total: 6,
  summary: `Found 6 ${status} orders matching ${query}, showing at most ${limit}. The newest was placed yesterday, and ships from the sample warehouse.`,
  orderIds: ['ord_10000001', 'ord_10000002', 'ord_10000003', 'ord_10000004', 'ord_10000005', 'ord_10000006'],
});

export const resultOf = (output) => ({
  content: [{ type: 'text', text: JSON.stringify(output) }],
  structuredContent: output,
});

/** What a peer is started with. */
export const settings = { tools: Number(process.env.TOOLS), port: Number(process.env.PORT), host: '127.0.0.1' };
export const announce = () => console.log(`http://${settings.host}:${settings.port}`);

const KEY_HASH = hash('sha256', process.env.AUTHORIZATION ?? '');

/** A peer checks a hashed key, and the request's Host and Origin. It has no rate limit, fence or metrics. */
export function authenticate({ authorization = '', host = '', origin = host }) {
  const isLetIn = LOCAL.test(host) && LOCAL.test(origin) && hash('sha256', authorization) === KEY_HASH;
  return isLetIn ? { token: authorization, clientId: 'bench', scopes: ['READ_ORDERS'] } : undefined;
}
