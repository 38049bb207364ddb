// What `search_tools` tells a model of the tools that it found.
import type { Steps } from '../base/steps.js';
import { shorten } from '../base/words.js';
import type { Catalog, Tool } from '../catalog/model.js';
import { abbreviate, STAND_IN, shownInput } from '../dialects/abbreviate.js';
import type { SchemaObject, Schemas } from '../schema/schema.js';
import { transformSchema } from '../schema/walk.js';
import { descriptionOf } from './description.js';
import { CALL_READ_TOOL, CALL_WRITE_TOOL } from './modes.js';

/** In characters of compact JSON. A schema gets more room if it is the best match's, and most if it is asked for alone. */
export const SCHEMA_ROOM = { alone: 30_000, best: 6000, other: 2500 };
const LENGTHS = { description: 600, brief: 100, example: 400 };

interface ShownSchema {
  schema: SchemaObject;
  size: number;
  /** Whether parts of it stand for more. */
  isAbbreviated: boolean;
}

const shown = new WeakMap<Tool, Map<number, ShownSchema>>();
const sizeOf = (value: unknown) => JSON.stringify(value ?? '').length;

/** A tool's input within `room` if it can be: with shorter descriptions first, and then without its deep parts. */
export function schemaWithin(tool: Tool, shared: Schemas, room: number): ShownSchema {
  const known = shown.get(tool) ?? new Map<number, ShownSchema>();
  if (!known.has(room)) shown.set(tool, known.set(room, fitted(shownInput(tool.input, shared), room)));
  return known.get(room) as ShownSchema;
}

function fitted(whole: SchemaObject, room: number): ShownSchema {
  const attempts = [
    () => whole,
    () => terse(whole, 200),
    () => terse(whole, 100),
    () => abbreviate(terse(whole, 100), room),
  ];
  for (const attempt of attempts) {
    const schema = attempt();
    if (sizeOf(schema) <= room) return measured(schema);
  }
  return measured(abbreviate(terse(whole, 0), room));
}

function measured(schema: SchemaObject): ShownSchema {
  const json = JSON.stringify(schema);
  return { schema, size: json.length, isAbbreviated: json.includes(STAND_IN) };
}

/** With descriptions of at most `length`, apart from what one says of the part that it stands for. */
function terse(schema: SchemaObject, length: number): SchemaObject {
  return transformSchema(schema, ({ title, examples, description = '', ...node }) => {
    const at = description.lastIndexOf(STAND_IN);
    const [own, standIn] = at < 0 ? [description, ''] : [description.slice(0, at), description.slice(at)];
    const words = (length > 0 ? shorten(own, length) : '') + standIn;
    return words ? { ...node, description: words } : node;
  }) as SchemaObject;
}

/** As many of `tools` as fit in `room`, each with all that a call needs. The first is there whatever its size. */
export function* inFull(
  tools: readonly Tool[],
  catalog: Catalog,
  room: number,
  isAlone: boolean,
): Steps<{ entries: object[]; size: number; isAbbreviated: boolean }> {
  const entries: object[] = [];
  let isAbbreviated = false;
  let used = 0;
  for (const tool of tools) {
    const most = entries.length > 0 ? SCHEMA_ROOM.other : isAlone ? SCHEMA_ROOM.alone : SCHEMA_ROOM.best;
    const input = schemaWithin(tool, catalog.schemas, Math.min(most, Math.floor(room * 0.7)));
    const example = tool.examples?.[0]?.input;
    const entry = {
      name: tool.name,
      title: tool.title,
      call_with: (tool.class === 'read' ? CALL_READ_TOOL : CALL_WRITE_TOOL).name,
      description: descriptionOf(
        isAlone ? tool : { ...tool, description: shorten(tool.description, LENGTHS.description) },
      ),
      input_schema: input.schema,
      example: sizeOf(example) <= LENGTHS.example ? example : undefined,
    };
    const size = sizeOf({ ...entry, input_schema: {} }) + input.size;
    if (used + size > room && entries.length > 0) break;
    used += size;
    isAbbreviated ||= input.isAbbreviated;
    yield entries.push(entry);
  }
  return { entries, size: used, isAbbreviated };
}

const firstSentence = (text: string) => text.split(/(?<=\.)\s|\n/, 1)[0] as string;

/** Each tool's name and its title or first sentence, while `room` lasts. */
export function inBrief(tools: readonly Tool[], room: number): string[] {
  let left = room;
  return tools
    .map(({ name, title, description }) => `${name}: ${shorten(title ?? firstSentence(description), LENGTHS.brief)}`)
    .filter((line) => {
      left -= sizeOf(line) + 1;
      return left >= 0;
    });
}
