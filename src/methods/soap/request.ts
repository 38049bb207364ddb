// Every name in a request comes from the tool's definition. An argument gives only escaped text.
import { getOwn, isObject, type JsonObject, valueAt } from '../../base/json.js';
import { asText, escapeXml, isInvalidInXml, type Template, type Templates } from '../../catalog/templates.js';
import { unsendable } from '../../outbound/failures.js';
import type { SchemaView } from '../../schema/view.js';
import { contentOf, type ElementTemplate, ENVELOPES, parseBodyTemplate, versionOf } from './check.js';
import type { SoapConfig, SoapNode } from './config.js';
import { isXmlName, XML, XSI } from './xml.js';

/** Without an exponent, which xsd:decimal and xsd:integer do not allow. */
const DECIMAL = new Intl.NumberFormat('en-US', { useGrouping: false, maximumSignificantDigits: 21 });

/** Gives the function that writes a call's envelope. `templates` must have parsed the headers already. */
export function envelopeWriter(
  config: SoapConfig,
  templates: Templates,
  schema: SchemaView,
): (input: JsonObject) => string {
  const { operation, namespace, body, types } = config;
  const prefixes = ` xmlns:soap="${ENVELOPES[versionOf(config)]}" xmlns:xsi="${XSI}"`;
  const xmlns = namespace ? ` xmlns="${escapeXml(namespace)}"` : '';
  const declaration = '<?xml version="1.0" encoding="utf-8"?>';
  const enveloped = (content: string) =>
    `${declaration}<soap:Envelope${prefixes}><soap:Body>${content}</soap:Body></soap:Envelope>`;

  if (body) {
    const nodes = body.map((node) => ({ namespace, ...node }));
    return (input) => enveloped(fromNodes(nodes, input, '', types).content);
  }
  if (config.bodyTemplate === undefined) {
    const names = templates.unused;
    return (input) => {
      const content = names.map((name) => fromValue(name, '', getOwn(input, name), schema.at(name), name));
      return enveloped(element(operation, xmlns, content.join('')));
    };
  }
  const { elements, isEnvelope } = parseBodyTemplate(config, templates);
  const inherited = isEnvelope
    ? { 'xmlns:soap': ENVELOPES[versionOf(config)], 'xmlns:xsi': XSI }
    : { xmlns: namespace };
  for (const { attributes } of elements) {
    for (const [tag, value] of Object.entries(inherited))
      if (value && !attributes.some((it) => it.tag === tag)) attributes.push({ tag, value: [value] });
  }
  return (input) => {
    const content = elements.map((it) => fromTemplate(it, input, schema)).join('');
    return isEnvelope ? declaration + content : enveloped(content);
  };
}

const element = (tag: string, attributes: string, content: string) => `<${tag}${attributes}>${content}</${tag}>`;
const nil = (tag: string, attributes: string) =>
  element(tag, attributes.includes(' xsi:nil="') ? attributes : `${attributes} xsi:nil="true"`, '');

function encode(value: unknown, label: string): string {
  const text = typeof value === 'number' ? DECIMAL.format(value) : asText(value);
  if (isInvalidInXml(text)) throw unsendable(label, 'it has a character that XML cannot hold');
  return escapeXml(text);
}

/** A list repeats the element, and an object fills it with the properties that its schema declares. */
function fromValue(tag: string, attributes: string, value: unknown, schema: SchemaView, label: string): string {
  if (value === undefined) return '';
  if (value === null) return nil(tag, attributes);
  if (Array.isArray(value))
    return value.map((item, index) => fromValue(tag, attributes, item, schema.item(index), label)).join('');
  if (!isObject(value)) return element(tag, attributes, encode(value, label));
  const keys = schema.keys.filter(isXmlName);
  refuseOtherKeys(value, keys, label);
  const prefix = tag.slice(0, tag.indexOf(':') + 1);
  const content = keys.map((key) => fromValue(prefix + key, '', getOwn(value, key), schema.at(key), `${label}.${key}`));
  return element(tag, attributes, content.join(''));
}

function refuseOtherKeys(value: JsonObject, keys: string[], label: string): void {
  const other = Object.keys(value).find((key) => !keys.includes(key));
  if (other !== undefined) throw unsendable(label, `the request has no element for its key ${JSON.stringify(other)}`);
}

function fromTemplate({ tag, attributes, content }: ElementTemplate, input: JsonObject, schema: SchemaView): string {
  const alone = ([only, ...rest]: Template) => (rest.length === 0 && typeof only === 'object' ? only : undefined);
  const fill = (template: Template) =>
    template.map((it) => (typeof it === 'string' ? escapeXml(it) : encode(valueAt(input, it), it.join('.')))).join('');
  const written = attributes
    .map((it) => {
      const path = alone(it.value);
      return path && (valueAt(input, path) ?? null) === null ? '' : ` ${it.tag}="${fill(it.value)}"`;
    })
    .join('');
  const [first] = content;
  const path = content.length === 1 && first && 'text' in first ? alone(first.text) : undefined;
  if (path) {
    const inner = path.reduce((outer, key) => outer.at(key), schema);
    return fromValue(tag, written, valueAt(input, path), inner, path.join('.'));
  }
  const isLayout = (text: Template) =>
    content.some((it) => 'tag' in it) && text.every((it) => typeof it === 'string' && it.trim() === '');
  const pieces = content.map((it) =>
    'tag' in it ? fromTemplate(it, input, schema) : isLayout(it.text) ? '' : fill(it.text),
  );
  return element(tag, written, pieces.join(''));
}

/** Where `nodes` are a choice of types, the one that a value names. One that names none has the first, unsaid. */
function typeOf(nodes: SoapNode[], value: JsonObject, label: string) {
  const [first] = nodes;
  if (first?.as !== 'type') return undefined;
  const named = getOwn(value, first.from ?? '');
  if (named === undefined) return { node: first, attributes: '' };
  const node = nodes.find((it) => (it.value ?? it.name) === named);
  if (!node) throw unsendable(label, `the request has no type ${JSON.stringify(named)}`);
  const { name, namespace } = node;
  return {
    node,
    attributes: namespace ? ` xmlns:t="${escapeXml(namespace)}" xsi:type="t:${name}"` : ` xsi:type="${name}"`,
  };
}

function fromNodes(nodes: SoapNode[], holder: JsonObject, outer: string, types: SoapConfig['types']) {
  let attributes = '';
  let content = '';
  const keysOf = (list: SoapNode[]): string[] =>
    list.flatMap((it) => it.from ?? (Array.isArray(it.content) ? keysOf(it.content) : []));

  for (const [index, node] of nodes.entries()) {
    const { name, namespace, from } = node;
    const label = [outer, from].filter(Boolean).join('.');
    const value = from === undefined ? (node.value ?? (node.content ? holder : '')) : getOwn(holder, from);
    if (value === undefined || (node.as && value === null)) continue;
    // No default namespace is ever declared, so a name without a prefix is in none.
    const prefix = namespace === XML ? 'xml' : node.as ? `a${index}` : 'n';
    const tag = namespace ? `${prefix}:${name}` : name;
    const xmlns = namespace && namespace !== XML ? ` xmlns:${prefix}="${escapeXml(namespace)}"` : '';
    const inner = contentOf(node, types);
    const write = (item: unknown): string => {
      if (item === null) return nil(tag, xmlns);
      if (!inner) return element(tag, xmlns, encode(item, label));
      if (!isObject(item)) throw unsendable(label, 'it is not an object');
      const type = typeOf(inner, item, label);
      const held = type ? (contentOf(type.node, types) ?? []) : inner;
      if (from !== undefined) refuseOtherKeys(item, keysOf(type ? [type.node, ...held] : held), label);
      const filled = fromNodes(held, item, label, types);
      return element(tag, xmlns + (type?.attributes ?? '') + filled.attributes, filled.content);
    };
    if (node.as === 'attribute') attributes += `${xmlns} ${tag}="${encode(value, label)}"`;
    else if (node.as === 'text') content += encode(value, label);
    else content += [value].flat().map(write).join('');
  }
  return { attributes, content };
}
