// Asks SQLite to prepare a statement, which is never run.
import type Sqlite from 'better-sqlite3';
import { SetupError } from '../../../base/setup-error.js';
import type { SchemaObject } from '../../../schema/schema.js';
import { openSqlite } from '../sqlite/open.js';
import { parseStatement, type Statement } from '../statement.js';
import { type Describer, type Description, FLOAT, LONG, StatementError, TIMEOUT_MS } from './description.js';
import { declaredTypesOf } from './sqlite-parameters.js';
import { addsNulls, functionsIn, isCompound, nameIn, says, type Words, wordsOf } from './syntax.js';

const ANY: [SchemaObject, SchemaObject] = [{ type: ['number', 'string'] }, { type: ['number', 'string'] }];

/** An argument's schema and a column's, by SQLite's rules for the affinity of a declared type. */
const TYPES: [declared: RegExp, input: SchemaObject, output: SchemaObject][] = [
  [/int/i, LONG, LONG],
  [/char|clob|text/i, { type: 'string' }, { type: 'string' }],
  [/blob/i, { type: 'string' }, { type: 'string', contentEncoding: 'base64' }],
  [/real|floa|doub/i, { type: 'number' }, FLOAT],
  [/bool/i, { type: 'boolean' }, { type: 'integer' }],
  [/date|time/i, { type: 'string' }, ANY[1]],
];

const schemasOf = (declared: string | null) =>
  (TYPES.find(([pattern]) => pattern.test(declared ?? ''))?.slice(1) ?? ANY) as typeof ANY;

/** Without an index of its own, a primary key is the rowid. */
const COLUMNS = `
  select lower(name) as name, type,
    "notnull" or (pk and not exists (select 1 from pragma_index_list(@table) where origin = 'pk')) as isNotNull
  from pragma_table_xinfo(@table)`;

interface Column {
  name: string;
  type: string;
  isNotNull: number;
}

/** SQLite also reads `?` and `@name` as parameters, which no call could fill. */
function bindNulls(prepared: Sqlite.Statement, length: number): void {
  try {
    prepared.bind(Object.fromEntries(Array.from({ length }, (_, at) => [at + 1, null])));
  } catch {
    throw new StatementError('Write each parameter as :name.');
  }
}

export function sqliteDescriber(file: string): Describer {
  const failure = (error: unknown) =>
    new SetupError(`The database ${file} cannot be read: ${(error as Error).message}`);
  let database: Sqlite.Database;
  let relations: Map<string, { type: string; sql: string }>;
  try {
    database = openSqlite(file, { readonly: true, timeout: TIMEOUT_MS });
    const all = database.prepare<[], { name: string; type: string; sql: string }>(
      "select lower(name) as name, type, sql from sqlite_schema where type in ('table', 'view')",
    );
    relations = new Map(all.all().map((it) => [it.name, it]));
  } catch (error) {
    throw failure(error);
  }
  const aggregates = new Set(database.prepare("select name from pragma_function_list where type != 's'").pluck().all());
  const columnsOf = (table: string) => database.prepare<object, Column>(COLUMNS).all({ table });

  /** SQLite reports a view's column as its table's, so the view's own words count as the statement's. */
  function withViews(words: Words): Words {
    const all = [...words];
    const seen = new Set<string>();
    for (const word of all) {
      const relation = relations.get(nameIn(word));
      if (relation?.type !== 'view' || seen.has(nameIn(word))) continue;
      seen.add(nameIn(word));
      all.push(';', ...wordsOf(parseStatement(relation.sql).tokens));
    }
    return all;
  }

  function describe({ text, parameters: names, tokens }: Statement): Description {
    const own = wordsOf(tokens);
    const prepared = database.prepare(text);
    bindNulls(prepared, names.length);
    const words = withViews(own);
    const named = [...new Set(words.map(nameIn))].filter((it) => relations.has(it)).flatMap(columnsOf);
    const typesOf = (column: string) => named.flatMap(({ name, type }) => (name === column ? type : []));
    const parameters = names.map((name) => {
      const [only, ...others] = new Set(declaredTypesOf(own, name, typesOf).map((it) => schemasOf(it)[0]));
      return [name, only && others.length === 0 ? only : ANY[0]] as const;
    });

    // Of a union's columns, SQLite describes those of one of its parts.
    const isMixed = isCompound(words);
    const isGrouped = words.includes('group') && words.indexOf('select') === words.lastIndexOf('select');
    // An aggregate of no rows gives one row, in which plain columns are null. So does a subquery that is a value.
    const mayLackRow =
      (!isGrouped && functionsIn(words).some((it) => aggregates.has(it))) ||
      says(words, /(?<! (from|join|in|exists|as|materialized)) \( (select|with) /);
    const keepsNotNull = !isMixed && !mayLackRow && !addsNulls(words);
    const columns = (prepared.reader ? prepared.columns() : []).map(({ name, table, column, type }) => {
      const origin = table ? columnsOf(table).find((it) => it.name === column?.toLowerCase()) : undefined;
      return { name, schema: schemasOf(isMixed ? null : type)[1], isNullable: !(keepsNotNull && origin?.isNotNull) };
    });
    return { parameters: new Map(parameters), columns, count: { type: 'integer' } };
  }

  return {
    async describe(statement) {
      try {
        return describe(statement);
      } catch (error) {
        const { code, message } = error as NodeJS.ErrnoException;
        if (code === 'SQLITE_ERROR' || error instanceof RangeError) throw new StatementError(`${message}.`);
        throw code?.startsWith('SQLITE_') ? failure(error) : error;
      }
    },
    close: async () => void database.close(),
  };
}
