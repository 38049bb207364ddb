// Puts a handler's questions and checks their answers. A handler that asks nothing never loads this.
import { hash } from 'node:crypto';
import { Failure } from '../../base/failures.js';
import { canonicalJson, getOwn, isObject, type JsonObject } from '../../base/json.js';
import { toJsonData } from '../../base/json-data.js';
import { findExcess } from '../../base/json-text.js';
import { claimName, show } from '../../base/words.js';
import { showProblems } from '../../schema/problems.js';
import type { SchemaObject } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import { projectPatterns } from '../../workers/patterns/runner.js';
import { type Asker, type AskingCall, type InputKind, type InputRequest, rootOf, supports } from './asker.js';
import { KINDS, type Kind } from './kinds.js';

const MAX_QUESTIONS = 50;
/** Of one answer, as JSON. All of a call's answers travel in its state. */
const MAX_ANSWER_LENGTH = 64 * 1024;

export async function ask(kind: InputKind, given: object, call: AskingCall, signal: AbortSignal): Promise<unknown> {
  const { method, needs, paramsOf } = KINDS[kind];
  const { key: named, ...rest } = JSON.parse(JSON.stringify(toJsonData(given)));
  const params = paramsOf(rest);
  if (!call.asker || !supports(call.asker.capabilities, kind)) {
    const why = rootOf(call).indirect?.isScript
      ? 'which it cannot do from a script. Call it by itself.'
      : `and this client cannot be asked: that takes an MCP client with ${kind}.`;
    const message = `This tool must ${needs}, ${why}`;
    throw new Failure('input_required', message, { verdict: 'not_done', question: { lacks: kind } });
  }
  const key = freeKey(
    call.asker,
    named === undefined ? `${kind}_${hash('sha256', canonicalJson(params)).slice(0, 8)}` : String(named),
  );
  const request = { method, params };
  return readAnswer(key, request, await call.asker.answer(key, request, call, signal));
}

/** What a handler is given of the client's result. It rejects with a `Failure` if that does not answer the request. */
export async function readAnswer(key: string, { method, params }: InputRequest, result: unknown): Promise<unknown> {
  const kind = Object.values(KINDS).find((it) => it.method === method) as Kind;
  const isTooLarge = findExcess(result) || JSON.stringify(result ?? null).length > MAX_ANSWER_LENGTH;
  if (isTooLarge) throw misanswered(key, 'it is larger than 64 KB, or nested too deeply');
  // The handler may change what it is given, and the next round must see the answer as it was.
  const answer = structuredClone(result) as JsonObject;
  await check(key, answer, kind.resultOf);
  if (kind !== KINDS.elicitation || answer.action !== 'accept') return kind.read(answer);
  const schema = params.requestedSchema as SchemaObject;
  const fields = Object.entries(isObject(answer.content) ? answer.content : {});
  const content = Object.fromEntries(fields.filter(([name]) => getOwn(schema.properties, name)));
  await check(key, content, new Validator(schema, { exactIntegers: true }));
  return { action: 'accept', content };
}

/** The same question may be asked twice, and has two answers. */
function freeKey(asker: Asker, wanted: string): string {
  const used = asker.usedKeys ?? new Set();
  if (used.size >= MAX_QUESTIONS) throw new RangeError(`One call may ask at most ${MAX_QUESTIONS} questions.`);
  asker.usedKeys = used;
  return claimName(wanted, used, '_');
}

async function check(key: string, value: unknown, validator: Validator): Promise<void> {
  const problems = await projectPatterns.run(value, (it) => validator.problems(it));
  if (problems instanceof Failure) throw misanswered(key, 'it takes too long to check');
  if (problems.length > 0) throw misanswered(key, showProblems(problems, 'it'));
}

function misanswered(key: string, reason: string): Failure {
  const message = `The answer to ${show(key)} is not valid: ${reason}.`;
  return new Failure('input_required', message, { verdict: 'not_done', question: { isMisanswered: true } });
}
