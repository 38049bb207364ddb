import { Failure } from '../base/failures.js';
import { getOwn, isObject } from '../base/json.js';
import { listOf, show, suggest } from '../base/words.js';
import type { Catalog, Media, Prompt, PromptRole } from '../catalog/model.js';
import { promptTemplate, uriOf } from '../catalog/prompts.js';
import { fillText } from '../catalog/templates.js';
import { type Grant, gate } from './gate.js';

/** An argument may stand many times in a prompt, so a small request could otherwise ask for a very large answer. */
const MAX_TEXT_CHARS = 1_000_000;

/** A message with a `uri` is still to be given the contents of that resource. */
export type FilledMessage = { role: PromptRole } & (
  | { content: { type: 'text'; text: string } | Media }
  | { uri: string }
);

/** The gate takes a prompt for a read tool with the same scopes. */
export function promptsFor({ prompts = [] }: Pick<Catalog, 'prompts'>, caller: Grant): Prompt[] {
  return prompts.filter(({ scopes }) => !gate(caller, { class: 'read', scopes }, 'mcp'));
}

/** The answer for a hidden prompt is that for an unknown one. */
export function findPrompt(catalog: Catalog, caller: Grant, name: unknown): Prompt | Failure {
  const found = promptsFor(catalog, caller).find((it) => it.name === name);
  return found ?? new Failure('not_found', 'There is no such prompt.');
}

export function fillPrompt(prompt: Prompt, given: unknown): FilledMessage[] | Failure {
  const values = readArguments(prompt, given ?? {});
  if (values instanceof Failure) return values;
  const filled: FilledMessage[] = [];
  let room = MAX_TEXT_CHARS;
  for (const { role, ...message } of prompt.messages) {
    if ('media' in message) {
      filled.push({ role, content: message.media });
      continue;
    }
    const template = promptTemplate(prompt.arguments, 'text' in message ? message.text : message.resource);
    const used = template.flatMap((part) => (typeof part === 'string' ? [] : (getOwn(values, part[0] ?? '') ?? '')));
    room -= used.reduce((sum, value) => sum + value.length, 0);
    if (room < 0)
      return invalid(`The arguments would add more than ${MAX_TEXT_CHARS} characters to the prompt. Send less.`);
    // A message that depends on an argument which was left out has nothing to say.
    if ('resource' in message) {
      if (!used.includes('')) filled.push({ role, uri: uriOf(template, values) });
    } else {
      const text = fillText(template, values);
      if (text.trim()) filled.push({ role, content: { type: 'text', text } });
    }
  }
  return filled;
}

const invalid = (message: string) => new Failure('unprocessable', message);

function readArguments(prompt: Prompt, given: unknown): Record<string, string> | Failure {
  if (!isObject(given)) return invalid('The arguments must be an object.');
  const names = prompt.arguments.map(({ name }) => name);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown !== undefined) return invalid(`The prompt has no argument ${show(unknown)}. ${suggest(unknown, names)}`);
  const values: Record<string, string> = {};
  for (const { name, required, enum: allowed, default: fallback } of prompt.arguments) {
    const sent = getOwn(given, name) ?? '';
    if (typeof sent !== 'string' || !sent.isWellFormed()) return invalid(`The argument ${name} must be text.`);
    // Clients send a field that a person left blank as empty text.
    const value = sent || fallback;
    if (!value && required) return invalid(`The argument ${name} is required.`);
    if (value && allowed && !allowed.includes(value))
      return invalid(`The argument ${name} must be ${listOf(allowed.map(show), 'or')}.`);
    if (value) values[name] = value;
  }
  return values;
}
