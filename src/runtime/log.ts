import { SetupError } from '../base/setup-error.js';

const LEVELS = ['debug', 'info', 'warn', 'error'] as const;
const MAX_BUFFERED_BYTES = 8 * 1024 * 1024;
type Level = (typeof LEVELS)[number];
type Fields = Record<string, unknown>;

export type Log = Record<Level, (message: string, fields?: Fields) => void>;

function logOf(add: (level: Level, message: string, fields?: Fields) => void): Log {
  const method = (level: Level) => (message: string, fields?: Fields) => add(level, message, fields);
  return { debug: method('debug'), info: method('info'), warn: method('warn'), error: method('error') };
}

let unwritten = '';
process.on('exit', flush);

/** Routine lines that come in one turn of the event loop share a system call. */
function write(line: string, isUrgent: boolean): void {
  if (unwritten === '' && !isUrgent) setImmediate(flush);
  unwritten += line;
  if (isUrgent) flush();
}

function flush(): void {
  if (unwritten !== '') process.stderr.write(unwritten);
  unwritten = '';
}

/** One JSON object a line on stderr, from the level in `TOOLC_LOG_LEVEL` up. */
export function createLog(): Log {
  const wanted = process.env.TOOLC_LOG_LEVEL?.toLowerCase() || 'info';
  const least = wanted === 'silent' ? LEVELS.length : LEVELS.indexOf(wanted as Level);
  if (least < 0) throw new SetupError(`TOOLC_LOG_LEVEL must be ${LEVELS.join(', ')} or silent.`);
  return logOf((level, message, fields) => {
    // A reader that has stopped must not make the server hold its log in memory.
    if (LEVELS.indexOf(level) < least || process.stderr.writableLength > MAX_BUFFERED_BYTES) return;
    write(
      `{"time":"${new Date().toISOString()}","level":"${level}","message":${toJson(message)}${members(fields ?? {})}}\n`,
      level !== 'info',
    );
  });
}

/** A log that adds `bound` to every entry. */
export function withFields(log: Log, bound: Fields): Log {
  return logOf((level, message, fields) => log[level](message, { ...fields, ...bound }));
}

/** Each field as `,"name":value`. None takes the place of the time, the level or the message. */
function members(fields: Fields): string {
  let text = '';
  for (const name in fields) {
    if (fields[name] === undefined || name === 'time' || name === 'level' || name === 'message') continue;
    text += `,${JSON.stringify(name)}:${toJson(fields[name])}`;
  }
  return text;
}

/** Logging must not fail a call, whatever it is handed. */
function toJson(value: unknown): string {
  if (typeof value === 'string' || typeof value === 'number') return JSON.stringify(value);
  const ancestors: unknown[] = [];
  function replace(this: Fields, key: string, it: unknown): unknown {
    // `it` is what `toJSON` gave, which for some errors is the very request that must be left out.
    const original = this[key];
    if (original instanceof Error) return describeError(original);
    if (typeof it !== 'object' || it === null) return typeof it === 'bigint' ? String(it) : it;
    ancestors.length = ancestors.indexOf(this) + 1;
    if (ancestors.includes(it)) return '[circular]';
    ancestors.push(it);
    return it;
  }
  try {
    return JSON.stringify(value, replace) ?? 'null';
  } catch {
    return '"[unreadable]"';
  }
}

/** An error's other properties are left out: HTTP clients hang the whole request, with its credentials, on theirs. */
export function describeError(error: Error): string {
  const chain = new Set([error]);
  for (const { cause } of chain) if (cause instanceof Error) chain.add(cause);
  return [...chain].map((it) => it.stack ?? String(it)).join('\nCaused by ');
}
