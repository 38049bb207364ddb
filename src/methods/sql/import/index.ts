import { isObject } from '../../../base/json.js';
import { SetupError } from '../../../base/setup-error.js';
import type { Tool } from '../../../catalog/model.js';
import type { ImportContext, Imported, Importer } from '../../../importers/imported.js';
import { locateDatabase } from '../location.js';
import { parseStatement } from '../statement.js';
import { blocksOf } from './blocks.js';
import { type Describer, StatementError } from './description.js';
import { idOf, operationOf } from './operation.js';

type Database = NonNullable<ImportContext['database']>;

export const importer: Importer = async ({ source, isUrl, readText, wants, progress, ...context }) => {
  if (isUrl) throw new SetupError('"import sql" reads a file, not a URL.');
  const database = context.database as Database;
  const { blocks, notes } = blocksOf(await readText(source), source);
  const asked = new Set<string>();
  const imported: Imported = {
    operations: [],
    schemas: {},
    skipped: [],
    notes,
    mergeRules: { selection: 'statement', uses },
    faultsIn: (tools) =>
      refusalsOf(
        tools.filter(({ sql }) => sql?.database === database.name && !asked.has(sql.statement)),
        database,
      ),
  };
  const describer = await describerOf(database);
  try {
    for (const [index, block] of blocks.entries()) {
      progress(index + 1, blocks.length);
      const id = idOf(block);
      if (!wants({ id, name: block.name })) continue;
      asked.add(block.statement);
      try {
        imported.operations.push(await operationOf(block, database.name, describer));
      } catch (error) {
        if (!(error instanceof StatementError)) throw error;
        imported.skipped.push({ id, reason: `${source}:${block.line + error.line - 1}: ${error.message}` });
      }
    }
  } finally {
    await describer.close();
  }
  return imported;
};

/** For the tools whose statements a person wrote or changed in their own files. */
async function refusalsOf(tools: Tool[], database: Database): Promise<string[]> {
  if (tools.length === 0) return [];
  const describer = await describerOf(database);
  const refusals: string[] = [];
  try {
    for (const { name, sql } of tools)
      await describer.describe(parseStatement(sql?.statement ?? '')).catch((error) => {
        if (!(error instanceof StatementError)) throw error;
        refusals.push(`${name}, whose statement the database refuses: ${error.message.replace(/\.$/, '')}`);
      });
  } finally {
    await describer.close();
  }
  return refusals;
}

async function describerOf({ name, url, root }: Database): Promise<Describer> {
  const location = locateDatabase(name, { url }, root);
  return 'file' in location
    ? (await import('./sqlite.js')).sqliteDescriber(location.file)
    : (await import('./postgres.js')).postgresDescriber(location.url, location.source);
}

function uses(request: unknown, argument: string): boolean {
  const statement = isObject(request) ? request.statement : request;
  return typeof statement === 'string' && parseStatement(statement).parameters.includes(argument);
}
