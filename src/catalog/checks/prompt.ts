import { type JsonObject, valueAt } from '../../base/json.js';
import { globToRegExp } from '../../base/wildcards.js';
import { show } from '../../base/words.js';
import type { SchemaObject } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import { toCompleter } from '../completion.js';
import { type Place, within } from '../diagnostics.js';
import prompt from '../format/prompt.json' with { type: 'json' };
import tool from '../format/tool.json' with { type: 'json' };
import type {
  Completer,
  Media,
  Prompt,
  PromptArgument,
  PromptMessage,
  PromptRole,
  ScopeRule,
  Settings,
  Tool,
} from '../model.js';
import { isOpenUri, promptTemplate } from '../prompts.js';
import { isResource, ResourceIndex } from '../resources.js';
import { implies } from '../scopes.js';
import type { Template } from '../templates.js';
import { checkCompleter, type ToolsContext } from './completion.js';
import { checkScopes } from './scopes.js';
import { checkShape } from './shape.js';

const { names, scopes, completer } = tool.$defs;
export const PROMPT_FORMAT = { ...prompt, $defs: { names, scopes, completer } } as SchemaObject;
const FORMAT = new Validator(PROMPT_FORMAT);

const KINDS = ['text', 'resource', 'image', 'audio'] as const;

type Scalar = string | number | boolean;
type MessageDefinition = { role?: PromptRole } & Partial<Record<(typeof KINDS)[number], string>>;

interface ArgumentDefinition extends Pick<PromptArgument, 'title' | 'description'> {
  required?: boolean;
  enum?: Scalar[];
  default?: Scalar;
  complete?: string | Completer;
}

interface PromptDefinition extends Omit<Prompt, 'arguments' | 'messages'> {
  arguments: Record<string, ArgumentDefinition>;
  messages: MessageDefinition[];
}

export interface PromptContext extends ToolsContext {
  settings: Settings | undefined;
  /** Reads the file that is named at `place`, or reports why it cannot. */
  readMedia(type: Media['type'], path: string, place: Place): Media | undefined;
}

/** Checks one prompt's definition, reporting all that is wrong with it. Gives the prompt only if nothing is. */
export function checkPrompt(written: unknown, place: Place, context: PromptContext): Prompt | undefined {
  const { findings, settings } = context;
  const before = findings.errors;
  const definition: Partial<PromptDefinition> = checkShape(FORMAT, written, place, findings);
  if (settings) checkScopes(definition.scopes, place, settings, findings);

  // Names are taken even from a malformed section, so that the messages which use them are not blamed too.
  const given = valueAt(written, ['arguments']) ?? {};
  const named = Array.isArray(given) ? given.map((it) => String(it?.name ?? it)) : Object.keys(given as JsonObject);
  const declared = Object.entries(definition.arguments ?? {}).map(([name, argument]) =>
    checkArgument(name, argument, named, within(place, 'arguments', name), context),
  );
  const used = new Set<string>();
  const parse = (text: string, at: Place) => {
    const template = checkTemplate(text, named, at, context);
    for (const part of template) if (typeof part !== 'string') used.add(part[0] as string);
    return template;
  };
  const messages = (definition.messages ?? []).flatMap(
    (message, index) =>
      checkMessage(message, definition.scopes, parse, within(place, 'messages', index), context) ?? [],
  );
  if (findings.errors > before) return undefined;

  // An argument may be there only to narrow another's completions.
  if (!declared.some(({ complete }) => complete))
    for (const name of named.filter((it) => !used.has(it)))
      findings.report('unused-prompt-argument', within(place, 'arguments', name), name);
  const { name, title, description, scopes } = definition as PromptDefinition;
  return { name, title, description: description.trim(), scopes, arguments: declared, messages };
}

function checkArgument(
  name: string,
  written: ArgumentDefinition,
  named: string[],
  place: Place,
  context: PromptContext,
): PromptArgument {
  const argument: PromptArgument = {
    name,
    title: written.title,
    description: written.description?.trim(),
    required: written.required || undefined,
    enum: written.enum?.map(String),
    default: written.default?.toString(),
    complete: written.complete === undefined ? undefined : toCompleter(written.complete),
  };
  const invalid = (key: string, message: string, hint: string) =>
    context.findings.report('invalid-value', within(place, key), message, hint);
  if (argument.default !== undefined && argument.required)
    invalid('default', 'A required argument has no use for a default.', 'Remove one of the two.');
  else if (argument.default !== undefined && argument.enum?.includes(argument.default) === false)
    invalid('default', `The default ${show(argument.default)} is not in the enum.`, 'Add it, or choose another.');
  if (argument.complete && argument.enum)
    invalid('complete', 'An argument with an enum is completed from it.', 'Remove one of the two.');
  else if (argument.complete) {
    const others = named.filter((it) => it !== name);
    checkCompleter(argument.complete, others, within(place, 'complete'), context);
  }
  return argument;
}

function checkTemplate(text: string, named: string[], place: Place, { findings }: PromptContext): Template {
  const invalid = (message: string, hint: string) => findings.report('invalid-value', place, message, hint);
  const declared = named.map((name) => ({ name }));
  const template = promptTemplate(declared, text, (_, message, hint) => invalid(message, hint));
  for (const part of template)
    if (typeof part !== 'string' && part.length > 1)
      invalid(`{{${part.join('.')}}} looks inside an argument, which is only text.`, `Write {{${part[0]}}}.`);
  return template;
}

function checkMessage(
  message: MessageDefinition,
  rule: ScopeRule | undefined,
  parse: (text: string, at: Place) => Template,
  place: Place,
  context: PromptContext,
): PromptMessage | undefined {
  const [kind, ...more] = KINDS.filter((it) => message[it] !== undefined);
  if (!kind || more.length > 0) {
    const hint = 'Give each part a message of its own.';
    context.findings.report('invalid-value', place, 'A message has one of text, resource, image and audio.', hint);
    return undefined;
  }
  const [role, value, at] = [message.role ?? 'user', (message[kind] as string).trim(), within(place, kind)];
  if (kind === 'image' || kind === 'audio') {
    const media = context.readMedia(kind, value, at);
    return media && { role, media };
  }
  const before = context.findings.errors;
  const template = parse(value, at);
  if (kind === 'text') return { role, text: value };
  if (context.findings.errors === before && !isOpenUri(template)) checkEmbedded(template, rule, at, context);
  return { role, resource: value };
}

/** Whoever is listed a prompt must be able to get it. */
function checkEmbedded(uri: Template, rule: ScopeRule | undefined, place: Place, context: PromptContext): void {
  const { findings, tools, places } = context;
  const fitting = resourcesFitting(tools, uri);
  // The resource may be that of a tool with an error.
  if (fitting.length === 0 && tools.length >= places.size) findings.report('unknown-resource', place);
  if (rule && fitting[0] && !fitting.some((it) => implies(rule, it.scopes)))
    findings.report('resource-out-of-scope', place, fitting[0].name);
}

/** The tools that may serve the URI: an argument stands for a variable, or for a part of a resource's own text. */
function resourcesFitting(tools: Tool[], uri: Template): Tool[] {
  const filledWith = (value: string) => uri.map((part) => (typeof part === 'string' ? part : value)).join('');
  const served = new ResourceIndex(tools).find(filledWith('1'))?.tool;
  const pattern = globToRegExp(filledWith('*'));
  return tools.filter(isResource).filter((it) => it === served || pattern.test(it.resource.uri));
}
