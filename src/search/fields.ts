import type { Tool } from '../catalog/model.js';
import { possibleParts, schemasOfItems } from '../schema/applies.js';
import { type Resolve, resolver } from '../schema/references.js';
import { isSchemaObject, type Schema, type SchemaObject, type Schemas } from '../schema/schema.js';

/** What a word counts for in each field, and how many words the field usually has. In a longer one, each counts less. */
export const FIELDS = {
  name: { weight: 1.3, length: 4, hasPhrases: true },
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
  resultDetails: { weight: 0.2, length: 100, hasPhrases: false },
};

export type Field = keyof typeof FIELDS;

// These bound the work for one tool, however large its definition is.
const LONGEST_DESCRIPTION = 3000;
const LONGEST_SCHEMA_TEXT = 300;
const MOST_MEMBERS = 60;
const MOST_CHOICES = 20;

/** A result with no more fields than this is taken for a wrapper around what the tool is about. */
const MOST_IN_WRAPPER = 5;

/** The texts by which a tool is found. */
export function fieldsOf(tool: Tool, shared: Schemas): Record<Field, readonly string[]> {
  const description = tool.description.slice(0, LONGEST_DESCRIPTION);
  const end = description.search(/[.!?]\s|[。！？]|\n\n|$/);
  const resolve = resolver(tool.input, shared);
  const members = membersOf(partsOf([tool.input], resolve));
  const values = members.map(([, schema]) => partsOf([schema], resolve));
  const result = tool.output ? resultParts(tool.output, shared) : [];
  const resultMembers = membersOf(result);
  return {
    name: [tool.name],
    title: [tool.title ?? ''],
    keywords: tool.keywords ?? [],
    summary: [description.slice(0, end)],
    details: [description.slice(end)],
    toolsets: tool.toolsets,
    path: pathOf(tool).filter((segment) => !segment.startsWith('{')),
    argumentNames: members.map(([name]) => name),
    argumentTexts: values.map((parts) => textOf(parts.find((part) => part.description))),
    choices: values.flatMap(choicesOf),
    resultTexts: result.slice(0, MOST_IN_WRAPPER).flatMap((part) => [part.title ?? '', textOf(part)]),
    resultNames: resultMembers.map(([name]) => name),
    resultDetails: resultMembers.map(([, schema]) => textOf(schema)),
  };
}

/** The segments of an HTTP tool's path, without the host or the query. */
export function pathOf({ http }: Tool): string[] {
  return http?.path.replace(/^\w+:\/\/[^/]*|\?.*/g, '').match(/[^/]+/g) ?? [];
}

/** What may apply to a value, or to its items if it is a list. */
function partsOf(schemas: Schema[], resolve: Resolve): SchemaObject[] {
  const parts = possibleParts(schemas, resolve);
  const items = parts.flatMap(schemasOfItems);
  return items.length === 0 ? parts : [...parts, ...possibleParts(items, resolve)];
}

function membersOf(parts: SchemaObject[]): [string, Schema][] {
  return parts.flatMap((part) => Object.entries(part.properties ?? {})).slice(0, MOST_MEMBERS);
}

function resultParts(output: SchemaObject, shared: Schemas): SchemaObject[] {
  const resolve = resolver(output, shared);
  const parts = partsOf([output], resolve);
  const members = membersOf(parts).map(([, schema]) => schema);
  if (members.length > MOST_IN_WRAPPER) return parts;
  return [...parts, ...partsOf(members, resolve).filter((part) => part.properties)];
}

function textOf(schema: Schema | undefined): string {
  return (isSchemaObject(schema) && schema.description?.slice(0, LONGEST_SCHEMA_TEXT)) || '';
}

function choicesOf(parts: SchemaObject[]): string[] {
  const choices = parts.flatMap((part) => part.enum?.slice(0, MOST_CHOICES) ?? part.const);
  return choices.filter((choice) => typeof choice === 'string');
}
