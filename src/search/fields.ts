import type { Tool } from '../catalog/model.js';
import { possibleParts, schemasOfItems } from '../schema/applies.js';
import { type Resolve, resolver } from '../schema/references.js';
import { isSchemaObject, type Schema, type SchemaObject, type Schemas } from '../schema/schema.js';

/** What a word counts for in each field, and how many words the field usually has. In a longer one, each counts less. */
export const FIELDS = {
  name: { weight: 1.8, length: 4, hasPhrases: true },
  title: { weight: 1, length: 4, hasPhrases: true },
  keywords: { weight: 3, length: 8, hasPhrases: true },
  summary: { weight: 1.5, length: 8, hasPhrases: true },
  details: { weight: 0.7, length: 30, hasPhrases: false },
  toolsets: { weight: 0.3, length: 2, hasPhrases: false },
  path: { weight: 0.4, length: 3, hasPhrases: false },
  argumentNames: { weight: 0.5, length: 8, hasPhrases: false },
  argumentTexts: { weight: 0.3, length: 40, hasPhrases: false },
  choices: { weight: 0.3, length: 10, hasPhrases: false },
  resultTexts: { weight: 0.6, length: 15, hasPhrases: false },
  resultNames: { weight: 0.2, length: 30, hasPhrases: false },
};

export type Field = keyof typeof FIELDS;

// These bound the work for one tool, however large its definition is.
const MAX_DESCRIPTION_LENGTH = 3000;
const MAX_SCHEMA_TEXT_LENGTH = 300;
const MAX_MEMBERS = 60;
const MAX_CHOICES = 20;

/** A result with no more fields than this is taken for a wrapper around what the tool is about. */
const MAX_IN_WRAPPER = 5;

/** Words, and neither a placeholder nor a key, which searches could otherwise guess piece by piece. */
const PLAIN_SEGMENT = /^[A-Za-z_.-]+$/;

const SCALARS = new Set<unknown>(['string', 'number', 'integer', 'boolean']);

/** The texts by which a tool is found. */
export function fieldsOf(tool: Tool, shared: Schemas): Record<Field, readonly string[]> {
  const description = tool.description.slice(0, MAX_DESCRIPTION_LENGTH);
  const end = description.search(/[.!?]\s|[。！？]|\n\n|$/);
  const resolve = resolver(tool.input, shared);
  const input = membersOf(partsOf(tool.input, resolve));
  const [argumentTexts, choices]: [string[], string[]] = [[], []];
  for (const schema of input.schemas) {
    const parts = partsOf(schema, resolve);
    argumentTexts.push(textOf(parts.find((part) => part.description)));
    for (const part of parts) {
      for (const choice of part.enum?.slice(0, MAX_CHOICES) ?? [part.const]) {
        if (typeof choice === 'string') choices.push(choice);
      }
    }
  }
  const result = tool.output ? resultParts(tool.output, shared) : [];
  return {
    name: [tool.name],
    title: [tool.title ?? ''],
    keywords: tool.keywords ?? [],
    summary: [description.slice(0, end)],
    details: [description.slice(end)],
    toolsets: tool.toolsets,
    path: pathOf(tool).filter((segment) => PLAIN_SEGMENT.test(segment)),
    argumentNames: input.names,
    argumentTexts,
    choices,
    resultTexts: result.slice(0, MAX_IN_WRAPPER).flatMap((part) => [part.title ?? '', textOf(part)]),
    resultNames: membersOf(result).names,
  };
}

/** The segments of an HTTP tool's path below its API. A whole URL gives none: a webhook's is a secret. */
export function pathOf({ http }: Tool): string[] {
  return /^\/[^?]*/.exec(http?.path ?? '')?.[0].match(/[^/]+/g) ?? [];
}

/** What may apply to a value, or to its items if it is a list. */
function partsOf(schema: Schema, resolve: Resolve): SchemaObject[] {
  // Most are scalars, which have no parts worth the walk.
  if (isSchemaObject(schema) && SCALARS.has(schema.type)) return [schema];
  const parts = possibleParts(schema, resolve);
  const items = parts.flatMap(schemasOfItems);
  return items.length === 0 ? parts : [...parts, ...possibleParts(items, resolve)];
}

function membersOf(parts: SchemaObject[]): { names: string[]; schemas: Schema[] } {
  const [names, schemas]: [string[], Schema[]] = [[], []];
  for (const { properties = {} } of parts) {
    for (const name of Object.keys(properties).slice(0, MAX_MEMBERS - names.length)) {
      names.push(name);
      schemas.push(properties[name] as Schema);
    }
  }
  return { names, schemas };
}

function resultParts(output: SchemaObject, shared: Schemas): SchemaObject[] {
  const resolve = resolver(output, shared);
  const parts = partsOf(output, resolve);
  const { schemas } = membersOf(parts);
  if (schemas.length > MAX_IN_WRAPPER) return parts;
  return [...parts, ...schemas.flatMap((schema) => partsOf(schema, resolve)).filter((part) => part.properties)];
}

function textOf(schema: Schema | undefined): string {
  return (isSchemaObject(schema) && schema.description?.slice(0, MAX_SCHEMA_TEXT_LENGTH)) || '';
}
