import { getOwn, valueAt } from '../../base/json.js';
import { SetupError } from '../../base/setup-error.js';
import type { Database } from '../../catalog/config.js';
import { findProjectRoot } from '../../catalog/project-root.js';
import { unsendable } from '../../outbound/failures.js';
import { isSchemaObject, typesOf } from '../../schema/schema.js';
import type { Prepare, PrepareContext } from '../execution.js';
import { DEFAULT_MAX_ROWS } from './config.js';
import type { Driver } from './driver.js';
import { failureOfSetup } from './failures.js';
import { locateDatabase } from './location.js';
import { parseStatement } from './statement.js';

/** A database's tools share its connections. */
const drivers = new WeakMap<Database, Promise<Driver>>();

export const prepare: Prepare<'sql'> = async ({ database, statement, maxRows = DEFAULT_MAX_ROWS }, context) => {
  const { tool } = context;
  const { text, parameters } = parseStatement(statement);
  const strings = parameters.filter((name) => {
    const schema = getOwn(tool.bind, name)?.schema ?? valueAt(tool.input, ['properties', name]);
    return isSchemaObject(schema) && String(typesOf(schema)?.filter((type) => type !== 'null')) === 'string';
  });
  const driver = await driverOf(database, context);
  const run = driver.prepare({ text, parameters, strings, maxRows, isRead: tool.class === 'read' });

  return async (input, call) => {
    const values = parameters.map((name) => {
      const value = getOwn(input, name) ?? null;
      if (!isWellFormed(value)) throw unsendable(name, 'it is not valid Unicode');
      return value;
    });
    return run(values, call);
  };
};

/** An object is sent as JSON, which can spell half of a surrogate pair. */
function isWellFormed(value: unknown): boolean {
  return Array.isArray(value) ? value.every(isWellFormed) : typeof value !== 'string' || value.isWellFormed();
}

function driverOf(name: string, { catalog, onClose }: PrepareContext): Promise<Driver> {
  const database = getOwn(catalog.databases, name) as Database;
  const known = drivers.get(database);
  if (known) return known;
  const opening = open(name, database).then(
    (driver) => {
      onClose(() => {
        drivers.delete(database);
        return driver.close();
      });
      return driver;
    },
    (error) => {
      drivers.delete(database);
      throw error instanceof SetupError ? failureOfSetup(error) : error;
    },
  );
  drivers.set(database, opening);
  return opening;
}

async function open(name: string, database: Database): Promise<Driver> {
  const location = locateDatabase(name, database, findProjectRoot(process.cwd()) ?? process.cwd());
  if ('file' in location) return new (await import('./sqlite/driver.js')).SqliteDriver(location.file);
  return new (await import('./postgres/driver.js')).PostgresDriver(location.url, location.source);
}
