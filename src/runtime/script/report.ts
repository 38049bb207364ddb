// The words of a run that did not return. Whatever the script had a hand in stays inside the fence.

import { Failure } from '../../base/failures.js';
import { shorten } from '../../base/words.js';
import { IDEMPOTENCY_ARGUMENT } from '../../catalog/model.js';
import { fence } from '../fence.js';
import { listWrites, type WriteVerdict } from '../verdict.js';
import type { Write } from './journal.js';
import { SCRIPT_LIMITS } from './limits.js';
import type { Ending, Thrown } from './messages.js';

const MAX_THROWN_LENGTH = 10_000;
const MAX_LINE_LENGTH = 200;

const WHAT: Record<NonNullable<Thrown['kind']> | 'thrown', string> = {
  thrown: 'The script threw',
  syntax: 'The script has a syntax error',
  unsendable: 'The script returned a value that JSON cannot hold',
  unawaited: 'The script did not await a call that failed',
};

const ADVICE: [RegExp, string][] = [
  [
    /^ReferenceError: '?(fetch|require|process|Buffer|URL\w*|set(Timeout|Interval)|[ab]to[ab]|crypto|Intl)\b|could not load module/,
    " It has only `tools` and the language's own objects: no network, modules, timers or Node APIs.",
  ],
  [/^tools\.\S+ not_found: There is no such tool/, ' Find the name with search_tools.'],
  [/^tools\.\S+ idempotency_key_required/, ` Send run_code an ${IDEMPOTENCY_ARGUMENT}.`],
];
const SYNTAX_ADVICE =
  ' Send the body of an async function in plain JavaScript: no import or export, and no TypeScript such as `: Type`, `as Type`, `!` or `interface`.';

/** A failure that another try could escape. */
const isPassing = ({ status }: Failure): boolean => status === 409 || status >= 429;

/** `failures` are those of its calls, by number. */
export function failureOf(
  ending: Exclude<Ending, { json: string }>,
  code: string,
  failures: Map<number, Failure>,
): Failure {
  if ('limit' in ending) return new Failure('unprocessable', SCRIPT_LIMITS[ending.limit]);
  const { thrown, line, kind, call = -1, logs } = ending;
  const advice = kind === 'syntax' ? SYNTAX_ADVICE : (ADVICE.find(([pattern]) => pattern.test(thrown))?.[1] ?? '');
  const source = line ? code.split('\n', line)[line - 1]?.trim() : undefined;
  const details = {
    error: shorten(thrown, MAX_THROWN_LENGTH),
    line: source && shorten(source, MAX_LINE_LENGTH),
    logs: logs || undefined,
  };
  const message = `${WHAT[kind ?? 'thrown']}${line ? ` at line ${line}` : ''}.${advice}\n${fence(JSON.stringify(details))}`;
  const cause = failures.get(call);
  // A client that is told to wait can try again by itself.
  if (cause?.status === 429) return new Failure(cause.code, message, { retryAfterMs: cause.details.retryAfterMs });
  return new Failure('unprocessable', message, { isRefusal: !kind && ![...failures.values()].some(isPassing) });
}

/** The answer of a run that has stopped, and will go on. Its key is free for the repeat. */
export function awaitingPerson(unconfirmed: Failure[], writes: Write[]): Failure {
  const [{ code, message, details }, ...others] = unconfirmed as [Failure, ...Failure[]];
  const needing = (what: string, link: 'confirmUrl' | 'connectUrl') => {
    const urls = new Set(others.map((it) => it.details[link]).filter((url) => url && url !== details[link]));
    return urls.size > 0 ? ` More of its calls need ${what}, at ${[...urls].join(' and ')} .` : '';
  };
  const further = needing('approval', 'confirmUrl') + needing('a connection', 'connectUrl');
  const how = `Send run_code the same code and ${IDEMPOTENCY_ARGUMENT}, if it had one, and it goes on without repeating a write.`;
  return new Failure(
    code,
    `The script has stopped at one of its calls. ${message}${further} ${how}${listOfWrites(writes)}`,
    {
      ...details,
      verdict: 'not_done',
    },
  );
}

/** The answer of a run that is over. Once it has made a write, a retry under its key is given the same. */
export function withWrites({ code, message, details }: Failure, writes: Write[]): Failure {
  const verdict = writes.length > 0 ? 'partial' : 'not_done';
  return new Failure(code, message + listOfWrites(writes), { ...details, verdict });
}

/** The tools' names come last, as a message that is cut keeps its end. */
function listOfWrites(writes: Write[]): string {
  if (writes.length === 0) return '\nNo write took effect.';
  const sent = Object.fromEntries(writes.map((it) => [`call ${it.number + 1}`, it.arguments]));
  const named = (verdict: WriteVerdict) =>
    [...new Set(writes.map(({ tool }) => tool))].flatMap((tool) => {
      const numbers = writes.filter((it) => it.tool === tool && it.verdict === verdict).map((it) => it.number + 1);
      return numbers.length > 0 ? `${tool} (call${numbers.length > 1 ? 's' : ''} ${numbers.join(', ')})` : [];
    });
  return `\nThe arguments of its writes:\n${fence(JSON.stringify(sent))}${listWrites(named)}`;
}
