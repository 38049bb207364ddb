import type Protobuf from 'protobufjs';
import { getOwn, isObject, type JsonObject, type Path } from '../../../base/json.js';
import { listOf } from '../../../base/words.js';
import { enumOf, keyTypeOf, messageOf, nameOf, type Rpc } from './definition.js';
import { ProtoValueError, toScalar } from './scalars.js';
import { formOf } from './well-known.js';

/** Whether a value is known only when the tool is called. It is then taken to fit. */
type IsPending = (value: unknown) => boolean;

/** Turns JSON into the messages of one call, ready to encode. Throws a `ProtoValueError` for whatever would be lost. */
export function toRequests(rpc: Rpc, value: unknown, isPending: IsPending = () => false): JsonObject[] {
  function message(type: Protobuf.Type, json: unknown, path: Path): JsonObject {
    const built: JsonObject = Object.create(null);
    if (isPending(json)) return built;
    const form = formOf(type);
    const given = form ? form.toFields(json) : json;
    if (!isObject(given)) throw new ProtoValueError(path, `it must be ${form?.expected ?? 'an object'}`);
    for (const [name, member] of Object.entries(given)) {
      const at = form ? path : [...path, name];
      const field = getOwn(type.fields, name);
      if (!field) {
        const known = listOf(Object.keys(type.fields), 'and') || 'none';
        throw new ProtoValueError(at, `${nameOf(type)} has no such field (it has ${known})`);
      }
      const isUnset = member === null && !form && messageOf(field)?.fullName !== '.google.protobuf.Value';
      if (isUnset || isPending(member)) continue;
      const rival = field.partOf?.oneof.find((it) => it in built);
      if (rival) throw new ProtoValueError(at, `only one of ${rival} and ${name} may be given`);
      built[name] = fieldValue(field, member, at);
    }
    const missing = type.fieldsArray.find(
      (it) => it.required && !(it.name in built) && !isPending(getOwn(given, it.name)),
    );
    if (missing) throw new ProtoValueError([...path, missing.name], 'it is required');
    return built;
  }

  function fieldValue(field: Protobuf.Field, json: unknown, path: Path): unknown {
    const keyType = keyTypeOf(field);
    if (field.repeated) return listIn(json, path).map((item, index) => single(field, item, [...path, index]));
    if (keyType === undefined) return single(field, json, path);
    if (!isObject(json)) throw new ProtoValueError(path, 'it must be an object');
    return Object.fromEntries(
      Object.entries(json).map(([key, item]) => [
        mapKey(keyType, key, [...path, key]),
        single(field, item, [...path, key]),
      ]),
    );
  }

  function single(field: Protobuf.Field, json: unknown, path: Path): unknown {
    if (isPending(json)) return undefined;
    const type = messageOf(field);
    if (type) return message(type, json, path);
    const { values } = enumOf(field) ?? {};
    if (!values) return toScalar(field.type, json, path);
    const number = typeof json === 'string' ? getOwn(values, json) : undefined;
    if (number === undefined) throw new ProtoValueError(path, `it must be ${listOf(Object.keys(values), 'or')}`);
    return number;
  }

  if (!rpc.sendsStream || isPending(value)) return [message(rpc.request, value, [])];
  return listIn(value, []).map((item, index) => message(rpc.request, item, [index]));
}

function listIn(value: unknown, path: Path): unknown[] {
  if (!Array.isArray(value)) throw new ProtoValueError(path, 'it must be a list');
  return value;
}

function mapKey(type: string, key: string, path: Path): string {
  if (type !== 'bool') {
    // Two spellings of one number would overwrite each other.
    if (String(toScalar(type, key, path)) !== key) throw new ProtoValueError(path, 'its key must be a plain integer');
    return key;
  }
  if (key !== 'true' && key !== 'false') throw new ProtoValueError(path, 'its key must be true or false');
  // Some releases of protobufjs write any key but the empty one as true.
  return key === 'true' ? key : '';
}
