import { MAX_CALLS, MAX_LOG_LENGTH } from './limits.js';

/** The name that a script has in a stack trace. */
export const FILE = 'script.js';

const NOTHING_RETURNED =
  'The script ran to its end and returned nothing. Only a value given to `return` is shown. A new run would repeat any writes.';

/** Runs inside the sandbox, before the script. Nothing rests on it but the script's own results: the host keeps the limits. */
export const PRELUDE = `({ finish }, { toJsonData, JsonWriteError }) => {
  const { parse, stringify } = JSON;
  const calls = [];
  const failures = [];
  let began, now, returned;
  let requests = '';
  let logs = '';

  // Time moves only with an answer, and random numbers come from the seed (sfc32), so that a run can be replayed.
  let a, b, c, d;
  Math.random = () => {
    const sum = (a + b + d++) | 0;
    [a, b, c] = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + sum) | 0];
    return (sum >>> 0) / 2 ** 32;
  };
  Date.now = () => now;
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (Date, args, target) => Reflect.construct(Date, args.length > 0 ? args : [now], target),
    apply: (Date) => String(new Date(now)),
  });
  delete globalThis.performance;

  const show = (value) => {
    if (typeof value !== 'object' || value instanceof Error) return String(value);
    try {
      return stringify(toJsonData(value));
    } catch {
      return '(a value that JSON cannot hold)';
    }
  };
  const log = (...values) => {
    if (logs.length <= ${MAX_LOG_LENGTH}) logs = (logs + values.map(show).join(' ') + '\\n').slice(0, ${MAX_LOG_LENGTH} + 2);
  };
  globalThis.console = { log, info: log, warn: log, error: log, debug: log, table: log, dir: log };

  class Call extends Promise {}
  // Every way to wait for a promise asks for its constructor.
  Object.defineProperty(Call.prototype, 'constructor', {
    get() {
      this.isAwaited = true;
      return Promise;
    },
  });

  // Most arguments are, and in here toJsonData takes as long as the rest of a call.
  function isFlat(args) {
    if (args?.constructor !== Object) return false;
    for (const key in args) {
      const value = args[key];
      if (typeof value !== 'string' && typeof value !== 'boolean' && !Number.isFinite(value)) return false;
    }
    return true;
  }

  const caller = (name) => (args = {}) => {
    if (calls.length === ${MAX_CALLS}) return finish('limit', '"calls"');
    // It is made now, for its line.
    const error = new Error();
    let request;
    try {
      request = stringify([name, isFlat(args) ? args : toJsonData(args)]);
    } catch (cause) {
      if (!(cause instanceof JsonWriteError)) throw cause;
      throw new TypeError('tools.' + name + ': ' + cause.describe('arguments'));
    }
    requests += request + '\\n';
    const call = { name, error, promise: null, resolve: null, reject: null };
    calls.push(call);
    return (call.promise = new Call((resolve, reject) => ((call.resolve = resolve), (call.reject = reject))));
  };
  // It knows no names, so it can give none away. The engine itself asks any object for these two.
  globalThis.tools = new Proxy({}, {
    get: (_, name) => (typeof name !== 'string' || name === 'then' || name === 'toJSON' ? undefined : caller(name)),
  });

  function answer(json) {
    // Destructuring a list is slow in here.
    const { 0: number, 1: elapsed, 2: result, 3: refusal } = parse(json);
    const call = calls[number];
    now = began + elapsed;
    if (!refusal) {
      // The promise would keep the result for as long as the script runs.
      calls[number] = undefined;
      return call.resolve(result);
    }
    if (!refusal.isRead) failures.push({ call, isLate: returned !== undefined });
    call.reject(Object.assign(call.error, { code: refusal.code, message: refusal.message, tool: call.name }));
  }

  // The host asks for them, since a call out of the sandbox costs several times as much as one into it.
  function takeRequests() {
    const taken = requests;
    requests = '';
    return taken;
  }

  const end = (kind, json) => {
    finish('logs', stringify(logs.trimEnd()));
    finish(kind, json);
  };

  function fail(error, kind) {
    let report = { thrown: 'A value that cannot be shown.', kind };
    try {
      const call = calls.findIndex((it) => it && it.error === error);
      const line = /${FILE}:(\\d+)/.exec(error?.stack)?.[1];
      const thrown = call < 0 ? show(error) : 'tools.' + error.tool + ': ' + error.code + ': ' + error.message;
      report = { thrown: thrown.slice(0, 100000), kind, line: line && Number(line), call: call < 0 ? undefined : call };
    } catch {}
    end('thrown', stringify(report));
  }

  function start(script, origin) {
    [now, a, b, c, d] = parse(origin);
    began = now;
    script()
      // Models often send a function in place of its body.
      .then((value) => (typeof value === 'function' ? value(tools) : value))
      .then((value) => (returned = { value }), fail);
  }

  // Called once no call is under way.
  function conclude() {
    if (!returned) return;
    const unheard = failures.find(({ call, isLate }) => isLate || !call.promise.isAwaited);
    if (unheard) return fail(unheard.call.error, 'unawaited');
    try {
      if (returned.value === undefined) finish('json', stringify(logs.trimEnd() || ${JSON.stringify(NOTHING_RETURNED)}));
      else end('json', stringify(toJsonData(returned.value)));
    } catch (error) {
      if (error instanceof JsonWriteError) fail(error.describe('result'), 'unsendable');
      else fail(error);
    }
  }

  return { start, answer, takeRequests, conclude };
}`;
