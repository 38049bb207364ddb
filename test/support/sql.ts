import { parseStatement } from '../../src/methods/sql/statement.js';
import { tool } from './project.js';

/** A toolc.yaml with these databases, each by its URL. */
export function settings(urls) {
  const databases = Object.fromEntries(Object.entries(urls).map(([name, url]) => [name, { url }]));
  return { 'toolc.yaml': { version: 1, name: 'shop', scopes: { ALL: 'Everything' }, databases } };
}

/** A tool on the database `shop`. By default, it takes any value for each parameter. */
export function sqlTool(name, statement, { sql = {}, ...definition } = {}) {
  const properties = Object.fromEntries(parseStatement(statement).parameters.map((it) => [it, {}]));
  return tool(name, {
    scopes: ['ALL'],
    input: { properties },
    ...definition,
    sql: { database: 'shop', statement, ...sql },
  });
}
