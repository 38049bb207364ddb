import { expect, test } from 'vitest';
import { summaryOf } from '../../../src/exports/modes.js';

test('a summary names a subject once, whether tools have it in the singular or the plural', () => {
  const names = ['get_accounts', 'get_accounts_account', 'delete_account', 'list_policies', 'getPolicy', 'get_balance'];
  const tools = names.map((name) => ({ name, toolsets: [] }));
  expect(summaryOf({ name: 'bank' }, tools)).toBe('bank has 6 tools, for: accounts, policies, balance.');
});
