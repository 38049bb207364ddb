import { type JsonObject, setOwn } from '../../base/json.js';
import { fitsDouble } from '../../base/numbers.js';
import type { Reply } from '../../outbound/client.js';
import { textOf } from '../../outbound/replies.js';
import { refuseStatus } from '../../outbound/statuses.js';
import { ExecutionError } from '../execution.js';
import { ENVELOPES, SOAP_ENCODING, TYPE_KEY } from './check.js';
import { failureOf } from './fault.js';
import type { Shape } from './shape.js';
import { attributeOf, childrenOf, parseXml, qualify, textIn, XMLNS, type XmlElement, XmlError, XSI } from './xml.js';

const PROTOCOL = new Set([XMLNS, XSI, ...Object.values(ENVELOPES), SOAP_ENCODING]);

/** The envelope's body as JSON. A one-way operation has no reply, which is an empty body. */
export function readReply(reply: Reply, shape: Shape): unknown {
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
  if (body) return objectOf(body, shape);
  throw new ExecutionError('upstream_error', 'The reply is not one of SOAP, or was cut off.', {
    outside: `${flaw}: ${textOf(reply)}`,
  });
}

function jsonOf(element: XmlElement, shape: Shape): unknown {
  if (/^(true|1)$/.test(attributeOf(element, 'nil', XSI)?.trim() ?? '')) return null;
  const type = qualify(attributeOf(element, 'type', XSI)?.trim() ?? '', element.scope);
  const variant = shape.variant(type ? [`{${type.namespace}}${type.name}`, type.name] : []);
  if (variant) return { ...(variant.tag && { [TYPE_KEY]: variant.tag }), ...objectOf(element, variant.shape) };
  if (childrenOf(element).length > 0 || shape.has('object') || shape.keys.length > 0) return objectOf(element, shape);
  const isScalar = (['string', 'number', 'integer', 'boolean'] as const).some((type) => shape.has(type));
  const hasAttributes = element.attributes.some((it) => !PROTOCOL.has(it.namespace));
  return hasAttributes && !isScalar ? objectOf(element, shape) : scalarOf(textIn(element), shape);
}

function objectOf(element: XmlElement, shape: Shape): JsonObject {
  const object: JsonObject = {};
  const groups = new Map<string, XmlElement[]>();
  for (const child of childrenOf(element)) {
    if (!groups.get(child.name)?.push(child)) groups.set(child.name, [child]);
  }
  for (const { tag, name, namespace, value } of element.attributes) {
    const short = groups.has(name) ? `_${name}` : name;
    // Attributes of two namespaces may share a name.
    const key = Object.hasOwn(object, short) || groups.has(short) ? `@${tag}` : short;
    if (!PROTOCOL.has(namespace)) setOwn(object, key, scalarOf(value, shape.at(key)));
  }
  for (const [name, group] of groups) {
    const own = shape.at(name);
    const isList = own.has('array');
    const values = group.map((it) => jsonOf(it, isList ? own.items : own));
    setOwn(object, name, isList || values.length > 1 ? values : values[0]);
  }
  // XML writes an empty list as nothing at all.
  for (const key of shape.required)
    if (!Object.hasOwn(object, key) && shape.at(key).has('array')) setOwn<unknown>(object, key, []);
  const text = element.content.filter((it) => typeof it === 'string').join('');
  if (text.trim() !== '' || shape.keys.includes('_text')) object._text = scalarOf(text, shape.at('_text'));
  return object;
}

/** Text stays text unless the schema asks for something else and no digit of a number would be lost. */
function scalarOf(text: string, shape: Shape): unknown {
  const word = text.trim();
  const isNumeric = shape.has('number') || shape.has('integer');
  if (isNumeric && /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(word)) {
    return fitsDouble(word) ? Number(word) : word;
  }
  if (shape.has('boolean') && /^(true|false|1|0)$/.test(word)) return word === 'true' || word === '1';
  return word === '' && shape.has('null') && !shape.has('string') ? null : text;
}
