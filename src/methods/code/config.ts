import type { SchemaObject } from '../../schema/schema.js';

export const format: SchemaObject = {
  type: 'string',
  pattern: '\\S',
  description: 'The body of an async JavaScript function, run in a sandbox. It sees parameters, credentials and fetch.',
};
