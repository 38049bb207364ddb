import { show } from '../../../base/words.js';
import type { Operation } from '../../../importers/imported.js';
import { orNull } from '../../../importers/schemas.js';
import type { SchemaObject } from '../../../schema/schema.js';
import { parseStatement, type Statement } from '../statement.js';
import { tokensOf } from '../tokens.js';
import { type Block, lineAt } from './blocks.js';
import { type Describer, type Description, StatementError } from './description.js';
import { actionOf, countsIn, countsRows, isOptional, type Words, wordsOf } from './syntax.js';

const VERBS = /^(select|insert|replace|merge|update|delete|call)$/;

/** Its verb is part of it, as an HTTP method is: with another verb, the class that a person gave the tool would not hold. */
export function idOf({ name, statement }: Block): string {
  return `${actionOf(wordsOf(parseStatement(statement).tokens)).verb.toUpperCase()} ${name}`;
}

export async function operationOf(block: Block, database: string, describer: Describer): Promise<Operation> {
  const statement = parseStatement(block.statement);
  const words = wordsOf(statement.tokens);
  const { verb, table } = actionOf(words);
  refuseUnfit(statement, block.statement);
  const description = await describer.describe(statement);
  // Only now, since the database has a better message for a misspelt verb.
  if (!VERBS.test(verb)) throw new StatementError(`"${verb}" is not imported, as it neither reads nor changes rows.`);
  const sideEffect = verb === 'select' ? description.sideEffect : undefined;
  const isRead = verb === 'select' && !sideEffect;
  return {
    id: idOf(block),
    name: block.name,
    description: block.description || block.name,
    effect: isRead ? 'safe' : verb === 'insert' ? 'creates' : 'changes',
    subject: table,
    evidence: { isHeldToReading: isRead, method: verb === 'delete' ? verb : undefined, hints: { readOnly: isRead } },
    input: inputOf(description, words),
    output: outputOf(description, words),
    method: { sql: { database, statement: block.statement } },
    notes: [
      ...(sideEffect ? [sideEffect] : []),
      ...(block.description ? [] : ['It has no comment, so its description is only its name.']),
    ],
  };
}

function refuseUnfit({ tokens }: Statement, sql: string): void {
  // It looks like a space, and a database takes it for a letter.
  const quoted = tokensOf(sql).filter(({ kind }) => kind === 'string' || kind === 'name' || kind === 'comment');
  for (const { index } of sql.matchAll(/\u00a0/g))
    if (!quoted.some(({ start, end }) => start <= index && index < end))
      throw new StatementError('This line holds a no-break space. Type a plain one.', lineAt(sql, index));
  for (const [at, { kind, text, start }] of tokens.entries()) {
    const next = tokens[at + 1];
    if (text === ';')
      throw new StatementError(
        'A second statement starts here. Give it a name of its own.',
        lineAt(sql, next?.start ?? start),
      );
    if (kind === 'positional' || (text === 'sqlc' && next?.text === '.'))
      throw new StatementError(
        `Write a parameter as :name, in place of ${text === 'sqlc' ? "sqlc's functions" : text}.`,
        lineAt(sql, start),
      );
  }
}

function inputOf({ parameters }: Description, words: Words): SchemaObject {
  const isLimit = (name: string) => words.some((it, at) => /^(limit|offset)$/.test(it) && words[at + 1] === `:${name}`);
  return objectOf(
    [...parameters].map(([name, schema]) => [name, isLimit(name) ? { type: 'integer', minimum: 0 } : schema]),
    (name) => !isOptional(words, name),
  );
}

function outputOf({ columns, count }: Description, words: Words): SchemaObject {
  const repeated = columns.find(({ name }, at) => columns.findIndex((it) => it.name === name) < at);
  if (repeated) throw new StatementError(`Two columns are called ${show(repeated.name)}. Rename one with "as".`);
  const counts = countsIn(words, columns.length);
  const row = objectOf(
    columns.map(({ name, schema, isNullable }, at) => [
      name,
      counts[at] ? (count ?? schema) : isNullable ? orNull(schema) : schema,
    ]),
  );
  const changed: [string, SchemaObject][] = countsRows(words) ? [['changed', { type: 'integer' }]] : [];
  return objectOf(
    [['rows', { type: 'array', items: row }], ...changed, ['truncated', { type: 'boolean' }]],
    (name) => name !== 'truncated',
  );
}

function objectOf(properties: [string, SchemaObject][], isRequired = (_name: string) => true): SchemaObject {
  const required = properties.map(([name]) => name).filter(isRequired);
  return { type: 'object', properties: Object.fromEntries(properties), ...(required.length > 0 && { required }) };
}
