import pg from 'pg';
import type { Failure } from '../../../base/failures.js';
import { type Fault, failureOf } from '../failures.js';

/** By SQLSTATE, or its class. */
const FAULTS: [RegExp, Fault][] = [
  [/^(23|44)/, 'constraint'],
  [/^22/, 'value'],
  [/^P0/, 'raised'],
  [/^42501/, 'privilege'],
  [/^25006/, 'readOnly'],
  [/^(40001|40P01|55P03|53300|57P03)/, 'busy'],
  [/^(08|57P|25P03)/, 'lost'],
  [/^(28|3D)/, 'login'],
  [/^57014/, 'cancelled'],
];
/** The detail of a unique or foreign key names the key. That of a check shows the whole row, which the tool may not return. */
const SHOWS_DETAIL = /^(23503|23505|22|P0)/;

const codeOf = (error: unknown): string => (error instanceof pg.DatabaseError ? (error.code ?? '') : '');

/** Whether an error in answer to a commit is a verdict on the transaction, and not the end of a session or a server. */
export const isRolledBack = (error: unknown): boolean => /^(?!08|5[378]|XX|40003)./.test(codeOf(error));

/** Whether a migration may have outdated a prepared statement, or the types that it was prepared with. */
export const mayBeStale = (error: unknown): boolean => /^(0A000|22003|22P02|26000|42(?!501)|XX000)/.test(codeOf(error));

/** A pooler has moved the connection to a session that lacks its prepared statements. */
export const isUnprepared = (error: unknown): boolean => codeOf(error) === '26000';

export function failureOfError({ code = '', message, detail, hint }: pg.DatabaseError, password: string): Failure {
  const fault = FAULTS.find(([pattern]) => pattern.test(code))?.[1] ?? 'other';
  const said = [message, SHOWS_DETAIL.test(code) && detail, hint].filter(Boolean).join('\n');
  return failureOf(fault, `${password ? said.replaceAll(password, '[redacted]') : said} (SQLSTATE ${code})`);
}

/** Only the code of a socket's error is told, as its message holds an internal address. */
export function failureToConnect(error: unknown): Failure {
  const { code, message } = error as NodeJS.ErrnoException;
  if (message === 'timeout exceeded when trying to connect') return failureOf('busy');
  return failureOf('unreachable', code ?? (/SSL|SASL|timeout/.test(message) ? message : undefined));
}
