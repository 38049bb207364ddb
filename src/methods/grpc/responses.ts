import protobuf from 'protobufjs';
import type { JsonObject } from '../../base/json.js';
import { enumOf, keyTypeOf, messageOf } from './proto/definition.js';
import { fromScalar, rangeOf } from './proto/scalars.js';
import { formOf } from './proto/well-known.js';

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** A message's bytes as JSON. Throws if they are not valid. */
export function readMessage(type: protobuf.Type, bytes: Buffer): unknown {
  const reader = protobuf.Reader.create(bytes);
  // The library's own would put U+FFFD for what is not UTF-8, and cut a string short at the message's end.
  reader.string = () => utf8.decode(reader.bytes());
  return fromMessage(type, type.decode(reader));
}

/** A decoded message as JSON. A zero is not sent, so it is filled in, unless the field can tell unset from zero. */
function fromMessage(type: protobuf.Type, message: object): unknown {
  const fields = Object.fromEntries(
    type.fieldsArray
      .filter((field) => Object.hasOwn(message, field.name) || !tracksPresence(field))
      .map((field) => [field.name, fromField(field, (message as JsonObject)[field.name])]),
  );
  const form = formOf(type);
  return form ? form.fromFields(fields) : fields;
}

function tracksPresence(field: protobuf.Field): boolean {
  if (field.repeated || field.map) return false;
  return Boolean(field.partOf || messageOf(field) || ('hasPresence' in field && field.hasPresence));
}

function fromField(field: protobuf.Field, value: unknown): unknown {
  if (field.repeated) return (value as unknown[]).map((item) => fromSingle(field, item));
  const keyType = keyTypeOf(field);
  if (keyType === undefined) return fromSingle(field, value);
  const range = rangeOf(keyType);
  return Object.fromEntries(
    Object.entries(value as JsonObject).map(([key, item]) => [
      // protobufjs keys a map by the eight bytes of a 64-bit integer.
      range?.isLong && key.length === 8 ? String(protobuf.util.longFromHash(key, range.least === 0n)) : key,
      fromSingle(field, item),
    ]),
  );
}

function fromSingle(field: protobuf.Field, value: unknown): unknown {
  const type = messageOf(field);
  if (type) return fromMessage(type, value ?? type.create());
  const names = enumOf(field)?.valuesById;
  // A value that is newer than the definition has no name.
  return names ? (names[value as number] ?? value) : fromScalar(field.type, value);
}
