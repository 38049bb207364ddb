import { Failure } from '../../base/failures.js';
import { getOwn, isObject, type JsonObject, valueAt } from '../../base/json.js';
import { show, suggest } from '../../base/words.js';
import { completerArguments, variablesOf } from '../../catalog/completion.js';
import type { Catalog, Completer, Tool } from '../../catalog/model.js';
import { keysOfPath, partsAt } from '../../catalog/pick.js';
import { type Grant, gate } from '../../runtime/gate.js';
import { findPrompt } from '../../runtime/prompts.js';
import { declarationsOf } from '../../schema/applies.js';
import { resolver } from '../../schema/references.js';
import { typesOf } from '../../schema/schema.js';

/** MCP's limit. */
const MAX_VALUES = 100;

export interface Completion {
  values: string[];
  total: number;
  hasMore: boolean;
}

/** A call to make, and what turns its result into the completion. */
export interface Lookup {
  tool: string;
  arguments: JsonObject;
  finish(result: unknown): Completion;
}

/** An argument of a prompt, or a variable of a resource. */
interface CompletableArgument {
  name: string;
  enum?: string[];
  complete?: Completer;
}

export const NO_VALUES = completionOf([]);

/** Answers the params of `completion/complete`, or says which call will. */
export function complete(
  catalog: Catalog,
  caller: Grant,

  params: JsonObject,
): Completion | Lookup | Failure {
  const blanks = completableArguments(catalog, caller, params.ref);
  if (blanks instanceof Failure) return blanks;
  const [name, typed] = ['name', 'value'].map((key) => valueAt(params, ['argument', key]));
  if (typeof name !== 'string' || typeof typed !== 'string')
    return new Failure('unprocessable', 'params.argument needs a name and a value, both text.');
  const names = blanks.map((it) => it.name);
  const blank = blanks[names.indexOf(name)];
  if (!blank) return new Failure('unprocessable', `There is no argument ${show(name)}. ${suggest(name, names)}`);
  const completer = blank.complete;
  if (!completer) return completionOf(matching(blank.enum ?? [], typed));

  const tool = catalog.tools.find((it) => it.name === completer.tool);
  // A person who may not run the tool can still type the value.
  if (!tool || gate(caller, tool, 'mcp')) return NO_VALUES;
  const { offered, typed: typedAs } = completerArguments(completer, tool, catalog.schemas);
  const filled = names
    .filter((other) => other !== name && other !== typedAs && offered.includes(other))
    .map((other) => [other, valueAt(params, ['context', 'arguments', other])])
    .filter(([, value]) => typeof value === 'string' && value !== '');
  if (typedAs !== undefined && (typed !== '' || tool.input.required?.includes(typedAs))) filled.push([typedAs, typed]);
  const keys = completer.values === undefined ? [] : keysOfPath(completer.values);
  return {
    tool: tool.name,
    arguments: Object.fromEntries(filled),
    finish(result) {
      const values = textsOf(valuesAt(result, keys));
      return completionOf(typedAs === undefined ? matching(values, typed) : values);
    },
  };
}

function completableArguments(catalog: Catalog, caller: Grant, ref: unknown): CompletableArgument[] | Failure {
  const { type, name, uri } = isObject(ref) ? ref : ({} as JsonObject);
  if (type === 'ref/prompt') {
    const prompt = findPrompt(catalog, caller, name);
    return prompt instanceof Failure ? prompt : prompt.arguments;
  }
  if (type !== 'ref/resource' || typeof uri !== 'string')
    return new Failure('unprocessable', 'params.ref must be a ref/prompt with a name, or a ref/resource with a uri.');
  const tool = catalog.tools.find((it) => it.resource?.uri === uri && !gate(caller, it, 'mcp'));
  if (!tool) return new Failure('not_found', 'There is no such resource template.');
  return variablesOf(tool).map((it) => ({
    name: it,
    enum: choicesOf(tool, it, catalog),
    complete: getOwn(tool.complete, it),
  }));
}

/** The values that a tool's input lists for an argument. */
function choicesOf({ input }: Tool, name: string, { schemas }: Catalog): string[] {
  const resolve = resolver(input, schemas);
  const parts = partsAt(declarationsOf(partsAt([input], resolve), name), resolve);
  return textsOf(
    parts.flatMap((part) => part.enum ?? (typesOf(part)?.includes('boolean') ? [true, false] : [part.const])),
  );
}

function valuesAt(value: unknown, keys: string[]): unknown[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, keys));
  return keys.length === 0 ? [value] : valuesAt(valueAt(value, keys.slice(0, 1)), keys.slice(1));
}

function textsOf(values: unknown[]): string[] {
  return [...new Set(values.filter((it) => ['string', 'number', 'boolean'].includes(typeof it)).map(String))];
}

/** Those that start with the typed text come before those that only hold it. */
function matching(values: string[], typed: string): string[] {
  const wanted = typed.toLowerCase();
  const holding = values.filter((it) => it.toLowerCase().includes(wanted));
  const starts = (value: string) => value.toLowerCase().startsWith(wanted);
  return [...holding.filter(starts), ...holding.filter((it) => !starts(it))];
}

function completionOf(values: string[]): Completion {
  return { values: values.slice(0, MAX_VALUES), total: values.length, hasMore: values.length > MAX_VALUES };
}
