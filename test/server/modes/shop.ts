import { tool } from '../../support/project.js';

const id = { properties: { id: { type: 'integer', description: 'The number of the order.' } }, required: ['id'] };
const words = (count) => 'Some more words about it. '.repeat(count);
const fields = (count, schema) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`field_${i}`, schema]));
const order = (name, definition, handler) => tool(name, { toolsets: ['orders'], input: id, ...definition }, handler);
const wrapping = (size) =>
  tool(`giftwrap_${size}`, { scopes: ['PAY'], input: { properties: fields(15, { type: 'string' }) } });
const write = { class: 'write', scopes: ['WRITE'] };

/** A bearer token is its caller's claims, so that a test can have any grant at once. */
const SETUP = `export const authenticate = ({ headers }) => JSON.parse(decodeURIComponent(headers.authorization.slice(7)));`;

export const tokenOf = (scopes, claims = {}) =>
  encodeURIComponent(JSON.stringify({ org: 'acme', subject: 'agent', scopes, rate: 1e6, ...claims }));

export const shop = (settings = {}) => ({
  'toolc.yaml': {
    version: 1,
    name: 'shop',
    instructions: 'Prices are in cents.',
    scopes: { WRITE: 'Change orders', PAY: 'See payments', STAFF: 'See staff' },
    toolsets: { orders: 'Orders', payments: 'Payments', payroll: 'Payroll' },
    ...settings,
  },
  'tools/_setup.ts': SETUP,
  ...wrapping('small'),
  ...wrapping('large'),
  ...tool('whoami', { pinned: true }, '(_, { caller }) => caller.subject'),
  ...tool('search_tools', { description: 'Looks for hammers and saws.' }, '() => "hammer"'),
  ...order(
    'get_order',
    { description: 'Get one order.', output: { type: 'object' } },
    '({ id }) => ({ id, note: "<<<hello" })',
  ),
  ...order(
    'list_orders',
    { description: 'List all orders.', input: undefined, maxResultChars: 2000 },
    '() => ({ items: Array.from({ length: 300 }, (_, id) => ({ id, state: "open" })) })',
  ),
  ...order('cancel_order', { description: 'Cancel an order.', ...write }),
  'tools/cancel_order.ts': 'let runs = 0;\nexport default () => ({ run: ++runs, lines: [1, 2, 3] });\n',
  ...order('erase_order', { description: 'Erase an order.', confirm: true, ...write }, '() => "erased"'),
  ...order('mail_order', { description: 'Mail an order to its buyer.', ...write, class: 'send' }, '() => "sent"'),
  ...order('unlock_order', { description: 'Unlock an order.', class: 'operator', scopes: ['WRITE'] }, '() => "open"'),
  ...order(
    'await_order',
    { description: 'Wait for an order.' },
    `(_, { signal, progress, log }) => new Promise((resolve) => {
      signal.onabort = () => resolve(log.info('gave up'));
      progress(1, 2);
    })`,
  ),
  ...tool(
    'get_payment',
    { description: 'Get the payment of an order.', scopes: ['PAY'], toolsets: ['payments'] },
    '() => 5',
  ),
  ...tool(
    'get_salary',
    { description: 'Get a salary payment.', scopes: ['STAFF'], toolsets: ['payroll'], pinned: true },
    '() => 7',
  ),
  ...tool(
    'create_checkout',
    {
      description: 'Create a checkout.',
      toolsets: ['payments'],
      ...write,
      input: {
        required: ['field_19'],
        properties: fields(20, {
          type: 'object',
          description: words(10),
          properties: fields(8, { type: 'string', description: words(3) }),
        }),
      },
    },
    '() => 1',
  ),
});
