import type pg from 'pg';
import { ReplyReservation } from '../../../limits/reply-reservation.js';
import { MAX_REPLY_BYTES, tooLarge } from '../../../outbound/failures.js';
import type { MethodCall } from '../../execution.js';
import type { Query } from '../driver.js';
import { Rows } from '../rows.js';
import { isRolledBack } from './errors.js';
import { askTypes, bind, type Command, commandOf, exchange, type Wire } from './exchange.js';
import { mayChangeValues } from './types.js';

/** What the scanner and the reading of values rely on. PgBouncer keeps the first three for each client. */
export const SETTINGS = `set datestyle = 'ISO'; set standard_conforming_strings = on; set client_encoding = 'UTF8';
  set extra_float_digits = 3`;
/** The one thing that a rollback leaves behind is a session's advisory locks. */
const UNLOCK = 'select pg_catalog.pg_advisory_unlock_all()';
/** As `discard all`, which would drop prepared statements too. */
const RESET = `close all; set session authorization default; reset role; reset all; unlisten *; discard temp;
  discard sequences; ${UNLOCK}; ${SETTINGS}`;

const [BEGIN_READ, BEGIN_WRITE] = [commandOf('begin read only'), commandOf('begin')];
const END_READ = [commandOf(UNLOCK), commandOf('rollback')];

export interface Run {
  client: pg.Client;
  prepared: Set<string> | undefined;
  command: Command;
  values: (string | null)[];
}

export interface Fetched {
  rows: Rows<string | null>;
  types: number[];
  changed?: number;
  /** A migration has changed a parameter's type, so a value may have been read as the old one. */
  isOutdated?: boolean;
}

/** A whole read in one round trip, or a write up to its commit. */
export async function fetchRows(run: Run, { isRead, maxRows }: Query, call: MethodCall): Promise<Fetched> {
  const { client, prepared } = run;
  const { stream } = client.connection;
  const send = (wire: Wire) => {
    const execute = (command: Command) => {
      bind(wire, command, prepared);
      wire.execute({});
    };
    execute(isRead ? BEGIN_READ : BEGIN_WRITE);
    if (run.command.types.some(mayChangeValues)) askTypes(wire, run.command.text);
    bind(wire, run.command, prepared, run.values);
    wire.describe({ type: 'P' });
    // A limit would leave a write's functions uncalled for the other rows.
    wire.execute({ rows: isRead ? maxRows + 1 : 0 });
    if (isRead) END_READ.forEach(execute);
    wire.sync();
  };

  const fetched: Fetched = { rows: new Rows([], maxRows), types: [] };
  const reservation = new ReplyReservation(call.cancellation.lease);
  let [ended, received, sinceRow, isFlooded] = [0, 0, 0, false];
  // pg holds a row until it is whole, however large, so the bytes are counted as they come.
  const onData = ({ length }: Buffer) => {
    received += length;
    sinceRow += length;
    isFlooded = (isRead ? received : sinceRow) > MAX_REPLY_BYTES;
    if (isFlooded) return void stream.destroy();
    const room = reservation.growTo(Math.min(received, MAX_REPLY_BYTES));
    if (!room) return;
    stream.pause();
    void room.then(() => stream.resume());
  };
  stream.on('data', onData);
  try {
    await exchange(client, send, {
      onParameters(types) {
        fetched.isOutdated = String(types) !== String(run.command.types);
      },
      onColumns(columns) {
        fetched.types = columns.map(({ dataTypeID }) => dataTypeID);
        fetched.rows = new Rows(
          columns.map(({ name }) => name),
          maxRows,
        );
      },
      onRow(cells, bytes) {
        sinceRow = 0;
        if (ended === 1) fetched.rows.add(cells, bytes);
      },
      onEnd(tag = '') {
        if (ended++ !== 1 || isRead) return;
        const count = /^(?:INSERT \d+|UPDATE|DELETE|MERGE) (\d+)$/.exec(tag)?.[1];
        if (count) fetched.changed = Number(count);
      },
    }).catch((error) => {
      if (!isFlooded) throw error;
      if (!isRead) throw tooLarge();
      fetched.rows.isTruncated ||= ended < 2;
    });
    await reservation.turn();
    return fetched;
  } finally {
    stream.off('data', onData).resume();
    reservation.end();
  }
}

/** The session is reset in the same message, which a pooler sends to the same session. */
export async function commit(client: pg.Client, { effects, cancellation }: MethodCall): Promise<void> {
  if (cancellation.aborted) throw cancellation.reason;
  const step = effects?.begin();
  let isCommitted = false;
  const onEnd = (tag?: string) => {
    isCommitted ||= tag === 'COMMIT';
  };
  try {
    await exchange(client, (wire) => wire.query(`commit; ${RESET}`), { onEnd });
  } catch (error) {
    if (!isCommitted) {
      if (isRolledBack(error)) effects?.retract(step);
      throw error;
    }
    client.connection.stream.destroy();
  }
  effects?.complete();
}

/** A connection on which this fails is not used again. */
export async function rollBack(client: pg.Client): Promise<void> {
  await client.query(`rollback; ${RESET}`).catch(() => client.connection.stream.destroy());
}
