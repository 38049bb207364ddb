// MCP's three requests for input: what is sent, and the shape of the result.
import { isObject, type JsonObject } from '../../base/json.js';
import { show } from '../../base/words.js';
import type { SchemaObject } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import type { InputKind } from './asker.js';

export interface Kind {
  method: string;
  /** Completes "This tool must". */
  needs: string;
  /** Throws at a handler's mistake. */
  paramsOf(given: JsonObject): JsonObject;
  resultOf: Validator;
  /** What the handler is given of a result. */
  read(result: JsonObject): unknown;
}

const SCALARS = ['string', 'number', 'integer', 'boolean'];
const text: SchemaObject = { type: 'string' };

function record(properties: Record<string, SchemaObject>, ...required: string[]): SchemaObject {
  return { type: 'object', properties, required };
}

function isField(field: unknown): boolean {
  if (!isObject(field)) return false;
  const { type, items } = field;
  return (
    SCALARS.includes(type as string) ||
    (type === 'array' && isObject(items) && Array.isArray(items.enum ?? items.anyOf))
  );
}

function formOf({ message, schema = { type: 'object', properties: {} } }: JsonObject): JsonObject {
  if (typeof message !== 'string' || message === '') throw new TypeError('context.ask needs a message.');
  if (!isObject(schema) || schema.type !== 'object' || !isObject(schema.properties))
    throw new TypeError('The schema of context.ask needs the type object, and properties.');
  for (const [name, field] of Object.entries(schema.properties))
    if (!isField(field))
      throw new TypeError(
        `A form cannot show ${show(name)}: a field is a string, a number, a boolean or a list of choices.`,
      );
  return { message, requestedSchema: schema };
}

function samplingOf({ messages, maxTokens, systemPrompt, temperature, stopSequences }: JsonObject): JsonObject {
  if (!Array.isArray(messages) || !Number.isInteger(maxTokens))
    throw new TypeError('context.sample needs messages and maxTokens.');
  const params = Object.entries({ messages, maxTokens, systemPrompt, temperature, stopSequences });
  return Object.fromEntries(params.filter(([, value]) => value !== undefined));
}

const block: SchemaObject = {
  anyOf: [
    record({ type: { const: 'text' }, text }, 'type', 'text'),
    record({ type: { enum: ['image', 'audio'] }, data: text, mimeType: text }, 'type', 'data', 'mimeType'),
  ],
};

export const KINDS: Record<InputKind, Kind> = {
  elicitation: {
    method: 'elicitation/create',
    needs: 'ask its user a question',
    paramsOf: formOf,
    resultOf: new Validator(
      record({ action: { enum: ['accept', 'decline', 'cancel'] }, content: { type: ['object', 'null'] } }, 'action'),
    ),
    read: ({ action }) => ({ action }),
  },
  sampling: {
    method: 'sampling/createMessage',
    needs: "ask its client's model",
    paramsOf: samplingOf,
    resultOf: new Validator(
      record(
        {
          role: { enum: ['user', 'assistant'] },
          content: { anyOf: [block, { type: 'array', items: block, minItems: 1 }] },
          model: text,
          stopReason: text,
        },
        'role',
        'content',
        'model',
      ),
    ),
    read: ({ role, content, model, stopReason }) => ({
      role,
      content: oneBlock([content].flat() as JsonObject[]),
      model,
      stopReason,
    }),
  },
  roots: {
    method: 'roots/list',
    needs: "ask for its client's folders",
    paramsOf: () => ({}),
    resultOf: new Validator(
      record({ roots: { type: 'array', items: record({ uri: text, name: text }, 'uri') } }, 'roots'),
    ),
    read: ({ roots }) => roots,
  },
};

/** A client may give a message in several blocks. Its text is then joined. */
function oneBlock(blocks: JsonObject[]): unknown {
  const texts = blocks.flatMap((it) => (it.type === 'text' ? [it.text] : []));
  return texts.length > 0 ? { type: 'text', text: texts.join('') } : blocks[0];
}
