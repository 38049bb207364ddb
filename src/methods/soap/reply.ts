import { Failure } from '../../base/failures.js';
import { getOwn, type JsonObject, setOwn } from '../../base/json.js';
import { fitsDouble } from '../../base/numbers.js';
import type { Reply } from '../../outbound/messages.js';
import { textOf } from '../../outbound/replies.js';
import { refuseStatus } from '../../outbound/statuses.js';
import { isSchemaObject } from '../../schema/schema.js';
import { SchemaView } from '../../schema/view.js';
import { ENVELOPES, SOAP_ENCODING, TYPE_KEY } from './check.js';
import { failureOf } from './fault.js';
import { attributeOf, childrenOf, parseXml, qualify, textIn, XMLNS, type XmlElement, XmlError, XSI } from './xml.js';

const PROTOCOL = new Set([XMLNS, XSI, ...Object.values(ENVELOPES), SOAP_ENCODING]);

/** The envelope's body as JSON. A one-way operation has no reply, which is an empty body. */
export function readReply(reply: Reply, schema: SchemaView): unknown {
  let body: XmlElement | undefined;
  let flaw = 'It has no envelope with a body';
  try {
    const [envelope] = parseXml(textOf(reply));
    if (envelope?.name === 'Envelope') [body] = childrenOf(envelope, 'Body');
  } catch (error) {
    if (!(error instanceof XmlError)) throw error;
    flaw = error.message;
  }
  const fault = childrenOf(body, 'Fault').find((it) => it.namespace === body?.namespace);
  if (fault) throw failureOf(fault);
  refuseStatus(reply);
  if (reply.body.length === 0) return {};
  if (body) return objectOf(body, schema);
  throw new Failure('upstream_error', 'The reply is not one of SOAP, or was cut off.', {
    outside: `${flaw}: ${textOf(reply)}`,
  });
}

function jsonOf(element: XmlElement, schema: SchemaView): unknown {
  if (/^(true|1)$/.test(attributeOf(element, 'nil', XSI)?.trim() ?? '')) return null;
  const type = qualify(attributeOf(element, 'type', XSI)?.trim() ?? '', element.scope);
  const variant = variantOf(schema, type ? [`{${type.namespace}}${type.name}`, type.name] : []);
  if (variant) return { ...(variant.tag && { [TYPE_KEY]: variant.tag }), ...objectOf(element, variant.schema) };
  if (childrenOf(element).length > 0 || schema.has('object') || schema.keys.length > 0)
    return objectOf(element, schema);
  const isScalar = (['string', 'number', 'integer', 'boolean'] as const).some((type) => schema.has(type));
  const hasAttributes = element.attributes.some((it) => !PROTOCOL.has(it.namespace));
  return hasAttributes && !isScalar ? objectOf(element, schema) : scalarOf(textIn(element), schema);
}

const variants = new WeakMap<SchemaView, Map<unknown, SchemaView>>();

/** The alternative whose type is the first of `tags` that any has, or else the one that need not name its type. */
function variantOf(schema: SchemaView, tags: string[]): { tag?: string; schema: SchemaView } | undefined {
  const byTag =
    variants.get(schema) ??
    new Map(
      schema.parts.flatMap((part) => {
        const own = getOwn(part.properties, TYPE_KEY);
        if (!isSchemaObject(own) || own.const === undefined) return [];
        const view = new SchemaView([part], schema.resolve);
        return [own.const, ...(part.required?.includes(TYPE_KEY) ? [] : [undefined])].map(
          (tag) => [tag, view] as const,
        );
      }),
    );
  variants.set(schema, byTag);
  const tag = tags.find((it) => byTag.has(it));
  const variant = byTag.get(tag);
  return variant && { tag, schema: variant };
}

function objectOf(element: XmlElement, schema: SchemaView): JsonObject {
  const object: JsonObject = {};
  const groups = new Map<string, XmlElement[]>();
  for (const child of childrenOf(element)) {
    if (!groups.get(child.name)?.push(child)) groups.set(child.name, [child]);
  }
  for (const { tag, name, namespace, value } of element.attributes) {
    const short = groups.has(name) ? `_${name}` : name;
    // Attributes of two namespaces may share a name.
    const key = Object.hasOwn(object, short) || groups.has(short) ? `@${tag}` : short;
    if (!PROTOCOL.has(namespace)) setOwn(object, key, scalarOf(value, schema.at(key)));
  }
  for (const [name, group] of groups) {
    const own = schema.at(name);
    const isList = own.has('array');
    const values = group.map((it, index) => jsonOf(it, isList ? own.item(index) : own));
    setOwn(object, name, isList || values.length > 1 ? values : values[0]);
  }
  // XML writes an empty list as nothing at all.
  for (const key of schema.required)
    if (!Object.hasOwn(object, key) && schema.at(key).has('array')) setOwn<unknown>(object, key, []);
  const text = element.content.filter((it) => typeof it === 'string').join('');
  if (text.trim() !== '' || schema.keys.includes('_text')) object._text = scalarOf(text, schema.at('_text'));
  return object;
}

/** Text stays text unless the schema asks for something else and no digit of a number would be lost. */
function scalarOf(text: string, schema: SchemaView): unknown {
  const word = text.trim();
  const isNumeric = schema.has('number') || schema.has('integer');
  if (isNumeric && /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(word)) {
    return fitsDouble(word) ? Number(word) : word;
  }
  if (schema.has('boolean') && /^(true|false|1|0)$/.test(word)) return word === 'true' || word === '1';
  return word === '' && schema.has('null') && !schema.has('string') ? null : text;
}
