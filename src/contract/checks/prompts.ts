// Checks of a prompt. The tools behind its resources and completions are mocks, and have checks of their own.
import { valueAt } from '../../base/json.js';
import { listOf } from '../../base/words.js';
import type { Prompt } from '../../catalog/model.js';
import { isOpenUri, promptTemplate } from '../../catalog/prompts.js';
import { meetsRule } from './access.js';
import type { Answer } from './requests.js';
import { CheckFailed, CheckSkipped, type Session, summary } from './session.js';

const errorOf = ({ body }: Answer) => valueAt(body, ['error', 'message']);

/** A key is listed the prompt if it holds the scopes, and else cannot tell it from an unknown one. */
async function access({ name, scopes }: Prompt, session: Session): Promise<void> {
  for (const held of await session.usualCredentials()) {
    const list = await session.once(`prompts ${held.secret}`, () => session.askMcp(held, 'prompts/list'));
    const items = valueAt(list.body, ['result', 'prompts']);
    const isListed = Array.isArray(items) && items.some((item) => valueAt(item, ['name']) === name);
    const who = `A key with ${listOf(held.scopes, 'and', 5) || 'no scopes'}`;
    if (isListed !== meetsRule(held, scopes))
      throw new CheckFailed(`${who} is ${isListed ? 'listed it, and should not be' : 'not listed it'}.`, list);
    // Arguments that are never valid, so that nothing is read.
    const get = (asked: string) => session.askMcp(held, 'prompts/get', { name: asked, arguments: [] });
    const [answer, unknown] = [await get(name), await get('?')];
    if (isListed === (errorOf(answer) === errorOf(unknown)))
      throw new CheckFailed(`${who} ${isListed ? 'is told that it is unknown' : 'can tell that it exists'}.`, answer);
  }
}

/** Completion answers for each argument, and with values from it the prompt gives its messages. */
async function messages(prompt: Prompt, session: Session): Promise<void> {
  const held = await session.target.credential();
  if (!meetsRule(held, prompt.scopes)) throw new CheckSkipped('The key does not hold its scopes.');
  const uris = prompt.messages.flatMap((it) =>
    'resource' in it ? [promptTemplate(prompt.arguments, it.resource)] : [],
  );
  const values: Record<string, string> = {};
  for (const { name, default: fallback, required } of prompt.arguments) {
    const answer = await session.askMcp(held, 'completion/complete', {
      ref: { type: 'ref/prompt', name: prompt.name },
      argument: { name, value: '' },
      context: { arguments: { ...values } },
    });
    const offered = valueAt(answer.body, ['result', 'completion', 'values']);
    if (!Array.isArray(offered)) skipOrFail(`Completing ${name}`, answer);
    const isInUri = uris.flat().some((part) => typeof part !== 'string' && part[0] === name);
    // A URI of a mock's making need not name anything.
    const isWholeUri = uris.some((uri) => isOpenUri(uri) && uri[0]?.[0] === name);
    const value = fallback ?? (isWholeUri ? undefined : offered[0]) ?? (isInUri ? undefined : `{{${name}}} "sample"`);
    if (value !== undefined) values[name] = value;
    else if (required) throw new CheckSkipped(`No value of ${name} that names a resource is known.`);
  }
  const answer = await session.askMcp(held, 'prompts/get', { name: prompt.name, arguments: values });
  if (!Array.isArray(valueAt(answer.body, ['result', 'messages']))) skipOrFail('Getting it', answer);
}

function skipOrFail(what: string, answer: Answer): never {
  const code = valueAt(answer.body, ['error', 'data', 'code']);
  const needsPerson = ['confirm_url', 'connect_url'].some((key) => valueAt(answer.body, ['error', 'data', key]));
  if (needsPerson || code === 'input_required') throw new CheckSkipped('One of its tools waits for a person.');
  throw new CheckFailed(`${what} gives ${summary(answer)}`, answer);
}

export const PROMPT_CHECKS = { 'prompt-access': access, 'prompt-messages': messages };
