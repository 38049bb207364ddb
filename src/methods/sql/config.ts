import type { SchemaObject } from '../../schema/schema.js';

export interface SqlConfig {
  database: string;
  statement: string;
  maxRows?: number;
}

export const DEFAULT_MAX_ROWS = 1000;

export const format: SchemaObject = {
  description: 'Runs the tool as one SQL statement, on PostgreSQL or SQLite.',
  type: 'object',
  required: ['database', 'statement'],
  additionalProperties: false,
  properties: {
    database: { type: 'string', description: 'A database, of those in toolc.yaml.' },
    statement: { type: 'string', minLength: 1, description: 'The statement, with :name for an argument.' },
    maxRows: {
      type: 'integer',
      minimum: 1,
      maximum: 100_000,
      description: 'The most rows that the result has; 1,000 by default.',
    },
    responseMapping: { $ref: '#/$defs/responseMapping' },
  },
};
