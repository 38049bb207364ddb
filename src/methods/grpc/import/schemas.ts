import type Protobuf from 'protobufjs';
import { listOf } from '../../../base/words.js';
import { described, SharedSchemas } from '../../../importers/schemas.js';
import type { SchemaObject } from '../../../schema/schema.js';
import { enumOf, keyTypeOf, messageOf, nameOf } from '../proto/definition.js';
import { rangeOf } from '../proto/scalars.js';
import { formOf, isWrapper } from '../proto/well-known.js';

/** Describes messages in the JSON form that the `grpc` method reads and writes. */
export class MessageSchemas {
  readonly shared = new SharedSchemas();

  /** A reference to a shared schema, or a well-known type's own form. */
  of(type: Protobuf.Type): SchemaObject {
    if (isWrapper(type)) return this.#single(type.fieldsArray[0] as Protobuf.Field);
    return formOf(type)?.schema ?? this.shared.refer(nameOf(type), () => described(this.fieldsOf(type), type.comment));
  }

  fieldsOf(type: Protobuf.Type): SchemaObject {
    const required = type.fieldsArray.filter((field) => field.required).map(({ name }) => name);
    return {
      type: 'object',
      properties: Object.fromEntries(type.fieldsArray.map((field) => [field.name, this.#field(field)])),
      ...(required.length > 0 && { required }),
      additionalProperties: false,
    };
  }

  #field(field: Protobuf.Field): SchemaObject {
    const single = this.#single(field);
    const list: SchemaObject = field.repeated ? { type: 'array', items: single } : single;
    const choices = field.partOf?.oneof ?? [];
    return described(
      keyTypeOf(field) ? { type: 'object', additionalProperties: single } : list,
      field.comment,
      choices.length > 1 ? `At most one of ${listOf(choices, 'and')} is set.` : undefined,
    );
  }

  #single(field: Protobuf.Field): SchemaObject {
    const type = messageOf(field);
    if (type) return this.of(type);
    const choices = enumOf(field);
    if (!choices) return scalar(field.type);
    const names = Object.keys(choices.values);
    const meanings = names.filter((name) => choices.comments[name]).map((name) => `${name}: ${choices.comments[name]}`);
    return this.shared.refer(nameOf(choices), () =>
      described({ type: 'string', enum: names }, choices.comment, ...meanings),
    );
  }
}

function scalar(type: string): SchemaObject {
  const range = rangeOf(type);
  if (range?.isLong) return { type: 'string', pattern: range.least < 0n ? '^-?[0-9]+$' : '^[0-9]+$' };
  if (range) return { type: 'integer', minimum: Number(range.least), maximum: Number(range.most) };
  if (type === 'bytes') return { type: 'string', contentEncoding: 'base64' };
  return { type: type === 'bool' ? 'boolean' : type === 'string' ? 'string' : 'number' };
}
