// Asks PostgreSQL to parse and describe a statement, which is then neither planned nor run.
import pg from 'pg';
import { SetupError } from '../../../base/setup-error.js';
import type { SchemaObject } from '../../../schema/schema.js';
import { Connector } from '../../../store/postgres-connector.js';
import { connectionUrls } from '../../../store/postgres-url.js';
import { describe } from '../postgres/exchange.js';
import type { Statement } from '../statement.js';
import { type Describer, type Description, StatementError, TIMEOUT_MS } from './description.js';
import { typeReader } from './postgres-types.js';
import { addsNulls, functionsIn, locksRows, wordsOf } from './syntax.js';

/** A foreign table's `not null` is not enforced, and a view's columns have none. */
const ATTRIBUTE = `
  select attnotnull and relkind in ('r', 'p') as "isNotNull", attndims as dimensions
  from pg_catalog.pg_attribute join pg_catalog.pg_class c on c.oid = attrelid where attrelid = $1 and attnum = $2`;
const VOLATILE = `
  select proname from pg_catalog.pg_proc where lower(proname) = any($1) and provolatile = 'v'
    and proname !~ '^(random|random_normal|clock_timestamp|timeofday|gen_random_uuid|uuidv[47]|system|bernoulli)$'`;
/** The classes of SQLSTATE that say nothing of a statement: the connection, resources, locks and timeouts. */
const OF_SERVER = /^(08|53|55P03|57|58|XX)/;

export async function postgresDescriber(url: string, source: string): Promise<Describer> {
  const connector = new Connector(connectionUrls(url, source), { connectionTimeoutMillis: TIMEOUT_MS });
  const failure = (error: Error & { code?: string }) =>
    new SetupError(`The database at ${source} cannot be asked: ${error.message || error.code}`);
  const client = await connector.checkOut().catch(async (error) => {
    await connector.end();
    throw failure(error);
  });
  const schemaOf = typeReader(client);

  async function descriptionOf({ text, parameters: names, tokens }: Statement): Promise<Description> {
    const words = wordsOf(tokens);
    const { parameters: types, columns: fields } = await describe(client, text);
    const parameters = new Map<string, SchemaObject>();
    for (const name of new Set(names))
      parameters.set(name, await schemaOf(types[names.indexOf(name)] as number, 'input'));
    const columns: Description['columns'] = [];
    const keepsNotNull = !addsNulls(words);
    for (const { name, tableID, columnID, dataTypeID } of fields) {
      const [attribute] = tableID ? (await client.query(ATTRIBUTE, [tableID, columnID])).rows : [];
      const schema = await schemaOf(dataTypeID, 'output', attribute?.dimensions);
      columns.push({ name, schema, isNullable: !(keepsNotNull && attribute?.isNotNull) });
    }
    const [called] = (await client.query(VOLATILE, [functionsIn(words)])).rows;
    const sideEffect = locksRows(words)
      ? 'It locks rows, which a read cannot do.'
      : called && `It calls ${called.proname}, which may change something, since it is not declared stable.`;
    return { parameters, columns, sideEffect };
  }

  return {
    async describe(statement) {
      try {
        // Parsing waits for a migration's locks. Behind a pooler, a setting must not outlast its transaction.
        await client.query(`begin read only; set local statement_timeout = ${TIMEOUT_MS}`);
        return await descriptionOf(statement).finally(() => client.query('rollback'));
      } catch (error) {
        const isOfStatement = error instanceof pg.DatabaseError && !OF_SERVER.test(error.code ?? '');
        throw isOfStatement ? refusal(error, statement) : failure(error as Error);
      }
    },
    async close() {
      client.release();
      await connector.end();
    },
  };
}

function refusal({ message, hint, position }: pg.DatabaseError, { text, parameters }: Statement): StatementError {
  const named = message.replace(/(?<=parameter )\$(\d+)/, (_, at) => `:${parameters[at - 1]}`);
  const advice = named === message ? hint : 'Give it a type with a cast, as in :name::text.';
  const before = [...text].slice(0, Number(position ?? 0));
  return new StatementError(`${named}.${advice ? ` ${advice}` : ''}`, 1 + before.filter((it) => it === '\n').length);
}
