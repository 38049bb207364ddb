import type { ColumnDefinitionBuilder, Kysely } from 'kysely';
import { SetupError } from '../base/setup-error.js';
import type { Tables } from './tables.js';

const required = (column: ColumnDefinitionBuilder) => column.notNull();

/** A database's version is the number of these that it has had. One that was released is never changed. */
const MIGRATIONS: ((db: Kysely<Tables>) => Promise<void>)[] = [
  (db) =>
    db.schema
      .createTable('api_keys')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('hash', 'text', (column) => column.notNull().unique())
      .addColumn('name', 'text', required)
      .addColumn('org', 'text', required)
      .addColumn('scopes', 'text', required)
      .addColumn('limits', 'text', required)
      .addColumn('can_send', 'integer', required)
      .addColumn('rate', 'bigint', required)
      .addColumn('created_at', 'bigint', required)
      .addColumn('expires_at', 'bigint')
      .addColumn('revoked_at', 'bigint')
      .execute(),

  async (db) => {
    await db.schema
      .createTable('claims')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('fingerprint', 'text', required)
      .addColumn('owner', 'text', required)
      .addColumn('outcome', 'text')
      .addColumn('deadline', 'bigint', required)
      .addColumn('expires_at', 'bigint', required)
      .execute();
    await db.schema.createIndex('claims_by_expiry').on('claims').column('expires_at').execute();
    await db.schema
      .createTable('rate_windows')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('used', 'bigint', required)
      .addColumn('resets_at', 'bigint', required)
      .execute();
    await db.schema
      .createTable('audit')
      .addColumn('at', 'bigint', required)
      .addColumn('request_id', 'text', required)
      .addColumn('org', 'text')
      .addColumn('subject', 'text')
      .addColumn('credential_id', 'text')
      .addColumn('route', 'text', required)
      .addColumn('tool', 'text')
      .addColumn('outcome', 'text', required)
      .addColumn('duration_ms', 'integer', required)
      .addColumn('count', 'integer', required)
      .addColumn('arguments', 'text')
      .execute();
    await db.schema.createIndex('audit_by_time').on('audit').column('at').execute();
  },

  async (db) => {
    await db.schema
      .createTable('organizations')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('revision', 'bigint', required)
      .execute();
    await db.schema
      .createTable('definitions')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('org', 'text', required)
      .addColumn('revision', 'bigint', required)
      .addColumn('content', 'text', required)
      .execute();
    await db.schema.createIndex('definitions_by_org').on('definitions').column('org').execute();
    await db.schema
      .createTable('users')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('email', 'text', (column) => column.notNull().unique())
      .addColumn('org', 'text', required)
      .addColumn('role', 'text', required)
      .addColumn('password_hash', 'text', required)
      .addColumn('created_at', 'bigint', required)
      .execute();
    await db.schema
      .createTable('tickets')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('owner', 'text')
      .addColumn('content', 'text', required)
      .addColumn('marked_at', 'bigint')
      .addColumn('expires_at', 'bigint', required)
      .execute();
    await db.schema.createIndex('tickets_by_owner').on('tickets').column('owner').execute();
    await db.schema.createIndex('tickets_by_expiry').on('tickets').column('expires_at').execute();
  },

  // No row is read or rewritten, so it is quick at any size, and servers of version 3 that are running go on working.
  async (db) => {
    await db.schema.alterTable('claims').addColumn('aliases', 'text').execute();
    await db.schema.alterTable('audit').addColumn('id', 'text').execute();
    await db.schema
      .createTable('settings')
      .addColumn('name', 'text', (column) => column.primaryKey())
      .addColumn('value', 'text', required)
      .execute();
    await db.schema
      .createTable('clock')
      .addColumn('id', 'integer', (column) => column.primaryKey())
      .addColumn('at', 'bigint', required)
      .addColumn('doubted_ms', 'bigint', required)
      .execute();
    await db.schema
      .createTable('usage')
      .addColumn('account', 'text', required)
      .addColumn('expires_at', 'bigint', required)
      .addColumn('bytes', 'bigint', required)
      .addPrimaryKeyConstraint('usage_pkey', ['account', 'expires_at'])
      .execute();
    await db.schema.createIndex('usage_by_expiry').on('usage').column('expires_at').execute();
  },

  async (db) => {
    await db.schema
      .createTable('approvals')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('kind', 'text', required)
      .addColumn('status', 'text', required)
      .addColumn('revision', 'integer', required)
      .addColumn('org', 'text', required)
      .addColumn('subject', 'text', required)
      .addColumn('credential_id', 'text', required)
      .addColumn('tool', 'text', required)
      .addColumn('tool_digest', 'text', required)
      .addColumn('scopes', 'text', required)
      .addColumn('call_hash', 'text', (column) => column.unique())
      .addColumn('asked', 'text', required)
      .addColumn('decider', 'text')
      .addColumn('decision', 'text')
      .addColumn('ending', 'text')
      .addColumn('asked_at', 'bigint', required)
      .addColumn('decided_at', 'bigint')
      .addColumn('ends_at', 'bigint', required)
      .addColumn('expires_at', 'bigint', required)
      .execute();
    const index = (name: string, columns: string[]) =>
      db.schema.createIndex(name).on('approvals').columns(columns).execute();
    await index('approvals_by_status', ['org', 'status', 'ends_at', 'id']);
    await index('approvals_by_tool', ['org', 'tool', 'decided_at', 'id']);
    await index('approvals_by_decider', ['decider', 'status']);
    await index('approvals_by_expiry', ['expires_at']);
    for (const name of ['reason', 'asked_by', 'approved_by'])
      await db.schema.alterTable('audit').addColumn(name, 'text').execute();
    await db.schema
      .createTable('connections')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('made_by', 'text', required)
      .addColumn('sealed', 'text', required)
      .addColumn('version', 'text', required)
      .addColumn('lease', 'text')
      .addColumn('created_at', 'bigint', required)
      .execute();
    await db.schema.createIndex('connections_by_maker').on('connections').column('made_by').execute();
    await db.schema.alterTable('api_keys').addColumn('user_id', 'text').execute();
    await db.schema
      .createTable('tasks')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('org', 'text', required)
      .addColumn('owner', 'text', required)
      .addColumn('tool', 'text', required)
      .addColumn('surface', 'text', required)
      .addColumn('view', 'text', required)
      .addColumn('status', 'text', required)
      .addColumn('progress', 'text')
      .addColumn('questions', 'text', required)
      .addColumn('answers', 'text', required)
      .addColumn('outcome', 'text')
      .addColumn('created_at', 'bigint', required)
      .addColumn('updated_at', 'bigint', required)
      .addColumn('lease_until', 'bigint', required)
      .addColumn('expires_at', 'bigint', required)
      .execute();
    await db.schema.createIndex('tasks_by_lease').on('tasks').columns(['org', 'lease_until']).execute();
    await db.schema.createIndex('tasks_by_expiry').on('tasks').column('expires_at').execute();
  },
];

/** 0 for an empty database. */
export async function versionOf(db: Kysely<Tables>): Promise<number> {
  await db.schema.createTable('schema_version').ifNotExists().addColumn('version', 'integer', required).execute();
  const { version = 0 } = (await db.selectFrom('schema_version').select('version').executeTakeFirst()) ?? {};
  return version;
}

/** Brings the database to this release's version, or to an earlier one. The caller holds a lock and a transaction around it. */
export async function migrate(db: Kysely<Tables>, upTo = MIGRATIONS.length): Promise<void> {
  const version = await versionOf(db);
  const newest = Math.max(version, upTo);
  if (newest > MIGRATIONS.length) {
    throw new SetupError(
      `The database has version ${newest}, from a newer toolc, and this one reads up to ${MIGRATIONS.length}. It was left unchanged. Upgrade toolc.`,
    );
  }
  if (version >= upTo) return;
  for (const migration of MIGRATIONS.slice(version, upTo)) await migration(db);
  await db.deleteFrom('schema_version').execute();
  await db.insertInto('schema_version').values({ version: upTo }).execute();
}
