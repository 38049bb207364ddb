import pLimit from 'p-limit';
import pg from 'pg';
import { Failure } from '../../../base/failures.js';
import { JsonReadError } from '../../../base/json-text.js';
import { Connector } from '../../../store/postgres-connector.js';
import { connectionUrls } from '../../../store/postgres-url.js';
import { type MethodCall, unsendableResult } from '../../execution.js';
import { type Driver, type Query, WAIT_MS } from '../driver.js';
import { failureOf } from '../failures.js';
import type { Result } from '../rows.js';
import { cancel } from './cancel.js';
import { failureOfError, failureToConnect, isUnprepared, mayBeStale } from './errors.js';
import { type Command, commandOf, describe } from './exchange.js';
import { commit, fetchRows, rollBack, SETTINGS } from './transaction.js';
import { type Codec, Types } from './types.js';

const MAX_CONNECTIONS = 20;
/** So that a slow tool leaves connections for the others. */
const MAX_FOR_ONE_TOOL = 10;
/** A caller is told this only if the types change again during the second try. */
const OUTDATED = failureOf('busy');

/** A tool's query, and what the database has said of it. */
interface Planned extends Query {
  plan?: { command: Command; codecs: Codec[] };
}

export class PostgresDriver implements Driver {
  readonly #connector: Connector;
  readonly #password: string;
  readonly #types = new Types();
  /** The names of each connection's prepared statements. */
  readonly #prepared = new WeakMap<pg.Client, Set<string>>();
  #keepsStatements = true;

  constructor(url: string, source: string) {
    const urls = connectionUrls(url, source);
    this.#connector = new Connector(urls, { max: MAX_CONNECTIONS, connectionTimeoutMillis: WAIT_MS });
    this.#password = new pg.Client(urls[0]).password ?? '';
  }

  prepare(query: Query): ReturnType<Driver['prepare']> {
    const [limit, planned] = [pLimit(MAX_FOR_ONE_TOOL), { ...query }];
    return (values, call) => limit(() => this.#run(planned, values, call));
  }

  close(): Promise<void> {
    return this.#connector.end();
  }

  async #run(query: Planned, values: unknown[], call: MethodCall): Promise<Result> {
    const { cancellation } = call;
    if (cancellation.aborted) throw cancellation.reason;
    const client = (await this.#connector.checkOut().catch((error) => {
      throw error instanceof pg.DatabaseError ? failureOfError(error, this.#password) : failureToConnect(error);
    })) as pg.PoolClient & pg.Client;

    let stopCancelling: (() => void) | undefined;
    const onAbort = () => {
      stopCancelling = cancel(client);
    };
    cancellation.addEventListener('abort', onAbort);
    try {
      if (cancellation.aborted) throw cancellation.reason;
      if (!this.#prepared.has(client)) {
        await client.query(SETTINGS);
        this.#prepared.set(client, new Set());
      }
      return await this.#transact(client, query, values, call);
    } catch (error) {
      if (cancellation.aborted) throw cancellation.reason;
      if (error instanceof pg.DatabaseError) throw failureOfError(error, this.#password);
      if (error instanceof JsonReadError) throw unsendableResult(`A JSON value ${error.flaw}.`);
      throw error instanceof Failure || client.connection.stream.writable ? error : failureOf('lost');
    } finally {
      cancellation.removeEventListener('abort', onAbort);
      stopCancelling?.();
      // A request to cancel may still be on its way, and would stop the connection's next call.
      client.release(stopCancelling !== undefined || !client.connection.stream.writable);
    }
  }

  /** What a migration or a pooler may have spoilt is tried once more, with nothing that was kept. */
  async #transact(client: pg.Client, query: Planned, args: unknown[], call: MethodCall): Promise<Result> {
    const prepared = this.#prepared.get(client) as Set<string>;
    for (let isFirst = true; ; isFirst = false) {
      let isCommitting = false;
      try {
        const { command, codecs } = query.plan ?? (await this.#plan(client, query));
        const values = query.parameters.map((name, index) => {
          const [value, codec] = [args[index], codecs[index] as Codec];
          if (value === null) return null;
          return codec.isJson && query.strings.includes(name) ? String(value) : codec.encode(value, name);
        });
        if (call.cancellation.aborted) throw call.cancellation.reason;
        const run = { client, command, values, prepared: isFirst && this.#keepsStatements ? prepared : undefined };
        const { rows, types, changed, isOutdated } = await fetchRows(run, query, call);
        if (isOutdated) throw OUTDATED;
        const columns = await this.#types.codecsOf(client, types);
        const result = rows.toResult((text, index) => (text === null ? null : columns[index]?.decode(text)), changed);
        isCommitting = true;
        if (!query.isRead) await commit(client, call);
        return result;
      } catch (error) {
        // The server skipped whatever was to be prepared after the error.
        prepared.clear();
        query.plan = undefined;
        if (isUnprepared(error)) this.#keepsStatements = false;
        await rollBack(client);
        if (!isFirst || isCommitting || !(error === OUTDATED || mayBeStale(error))) throw error;
      }
    }
  }

  /** A list is an array or JSON, and a string is text or bytes, by its parameter's type. */
  async #plan(client: pg.Client, query: Planned): Promise<NonNullable<Planned['plan']>> {
    const { parameters, columns } = await describe(client, query.text);
    const codecs = await this.#types.codecsOf(client, [...parameters, ...columns.map((it) => it.dataTypeID)]);
    query.plan = { command: commandOf(query.text, parameters), codecs };
    return query.plan;
  }
}
