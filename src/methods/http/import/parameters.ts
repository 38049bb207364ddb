import { isSettableHeader } from '../../../base/headers.js';
import { isObject, type JsonObject } from '../../../base/json.js';
import { essenceOf, isJsonType, isMediaType } from '../../../base/media-types.js';
import type { Style } from '../../../catalog/config.js';
import { ImportError } from '../../../importers/imported.js';
import { METHOD_OVERRIDE } from '../../parameters.js';
import { type BodyField, readBody } from './body.js';
import { chooseMedia, type Reading, URL_ENCODED } from './content.js';

export const SECTIONS = { path: 'pathParams', query: 'queryParams', header: 'headers', cookie: 'cookies' } as const;
export type Place = keyof typeof SECTIONS;

export interface Argument extends BodyField {
  place: Place | 'body';
  /** What the request calls it, where that is not `name`. */
  sentAs?: string;
  /** The text that is always sent, where a caller is to have no say. */
  fixed?: string;
}

/** OpenAPI has a description's parameters of the first three names ignored, and HTTP itself sees to the others. */
const IGNORED_HEADERS = /^(accept|content-type|authorization|content-length|host|connection|transfer-encoding)$/i;
/** `{+name}`, `{name+}`, `{*name}`, `{name*}`, `{name=shelves/*}` and `{name:.*}`, as various routers write a span of segments. */
const SPANNING = /^[+*]{1,2}(.+)$|^([^=:]+)[+*]$|^([^=]+)=.*(?:\/|\*\*)|^([^:]+):(?:\s*\.[*+]|path)$/;
/** A name such as `shelves/{shelf}`, and not a path such as `/shelves/{shelf}`, in a description. */
const RESOURCE_NAME = /(^|[\s`"'])\w+s\/[{*[<]/;
const SPANNING_FLAGS = ['allowReserved', 'x-ms-skip-url-encoding', 'x-multi-segment'];

/** The path with plain placeholders, and the arguments of all parameters. */
export function readParameters(
  written: string,
  parameters: JsonObject[],
  reading: Reading,
): { path: string; all: Argument[] } {
  const inPath = new Map<string, JsonObject>();
  const path = withoutDeclaredQuery(written, parameters)
    .replace(/#.*/, '')
    .replace(/\{([^{}]+)\}/g, (_, inner: string) => {
      const spanning = SPANNING.exec(inner)?.slice(1).find(Boolean);
      const name = spanning ?? inner.replace(/=\*$/, '');
      const declared = parameters.find((it) => it.in === 'path' && (it.name === name || it.name === inner));
      inPath.set(name, { in: 'path', ...declared, name, ...(spanning && { allowReserved: true }) });
      return `{${name}}`;
    });
  // What the path's own query fixes would be sent twice.
  const spelt = new URLSearchParams(path.split('?')[1]);
  const others = parameters.filter((it) => it.in !== 'path' && !(it.in === 'query' && spelt.get(String(it.name))));
  const order = ({ name, in: place }: JsonObject) => {
    const index = parameters.findIndex((it) => it.name === name && it.in === place);
    return index < 0 ? parameters.length : index;
  };
  const listed = [...inPath.values(), ...others].map((it) => [order(it), it] as const).sort(([a], [b]) => a - b);
  return {
    path,
    all: listed.flatMap(([, it]) => (it.in === 'querystring' ? wholeQuery(it, reading) : parameter(it, reading))),
  };
}

function parameter(described: JsonObject, reading: Reading): Argument[] {
  const { name, in: place, required, description, deprecated, content, style, explode } = described;
  if (typeof name !== 'string' || !Object.hasOwn(SECTIONS, String(place)))
    throw new ImportError('one of its parameters has no name, or no place that is known');
  if (place === 'header' && IGNORED_HEADERS.test(name)) return [];
  if (place === 'header' && !isSettableHeader(name)) {
    reading.notes.add(`The header ${JSON.stringify(name)} is not one that a tool can set, so it is not sent.`);
    return [];
  }
  if (place !== 'path' && METHOD_OVERRIDE.test(name)) {
    const fixed = required === true ? usualValue(described, reading) : undefined;
    if (fixed) return [{ place: place as Place, name, fixed, schema: {}, isRequired: false, how: {} }];
    if (required !== true) {
      reading.notes.add(`${name} would let a caller choose another method, so it is not an argument.`);
      return [];
    }
  }
  const media = chooseMedia(content, [], reading);
  const written = described.schema ?? media?.schema ?? { type: 'string' };
  const said = { ...(typeof description === 'string' && { description }), ...(deprecated === true && { deprecated }) };
  const schema = reading.schemas.argument({ ...(isObject(written) && written), ...said }, name, reading.notes);
  if (media && !isJsonType(media.type) && reading.schemas.partsOf(written).some((it) => it.properties ?? it.items))
    reading.notes.add(`A parameter is sent in the default style, not as ${essenceOf(media.type)}.`);

  const usual = place === 'query' || place === 'cookie' ? 'form' : 'simple';
  // The cookie style is the form style without percent-encoding.
  const chosen = (media && isJsonType(media.type) ? 'json' : style === 'cookie' ? usual : (style ?? usual)) as Style;
  const usualExplode = chosen === 'form' || chosen === 'deepObject';
  const isReserved =
    place === 'cookie'
      ? style === 'cookie'
      : place !== 'header' && SPANNING_FLAGS.some((flag) => described[flag] === true);
  if (place === 'path' && !isReserved && RESOURCE_NAME.test(String(description)))
    reading.notes.add(
      'A path argument is described as holding slashes, which are sent as %2F. Give it "allowReserved" if they must stay.',
    );
  const how = {
    ...(chosen !== usual && { style: chosen }),
    ...(typeof explode === 'boolean' && explode !== usualExplode && { explode }),
    ...(isReserved && { allowReserved: true }),
  };
  return [{ place: place as Place, name, schema, isRequired: place === 'path' || required === true, how }];
}

/** A parameter that is the whole query: a form's fields, or one value without a name. */
function wholeQuery(described: JsonObject, reading: Reading): Argument[] {
  const type = essenceOf(chooseMedia(described.content, [], reading)?.type ?? '');
  const form = type === URL_ENCODED ? readBody(described, false, reading) : undefined;
  if (form?.fields && form.others === undefined)
    return form.fields.map((field) => ({ ...field, place: 'query', isRequired: field.isRequired && form.isRequired }));
  if (type === 'text/plain')
    reading.notes.add('The query is one text, which is percent-encoded whole, with any & and =.');
  const [whole] = parameter(
    {
      ...described,
      in: 'query',
      ...(form && { content: undefined, schema: chooseMedia(described.content, [], reading)?.schema }),
    },
    reading,
  );
  return whole ? [form ? whole : { ...whole, sentAs: '' }] : [];
}

/** The one media type that a description gives as the value of an `Accept` or `Content-Type` parameter, as older ones do. */
export function fixedMediaType(header: string, parameters: JsonObject[], reading: Reading): string | undefined {
  const found = parameters.find((it) => it.in === 'header' && String(it.name).toLowerCase() === header);
  const value = found && usualValue(found, reading);
  return value && isMediaType(value) && isJsonType(value) && value !== 'application/json' ? value : undefined;
}

/** A parameter's default, or the only text that it may be. */
function usualValue({ schema }: JsonObject, { schemas }: Reading): string | undefined {
  const stated = schemas
    .partsOf(schema)
    .flatMap((it) => [it.const, it.default, Array.isArray(it.enum) && it.enum.length === 1 && it.enum[0]]);
  return stated.find((it) => typeof it === 'string');
}

/** Some paths spell out a query parameter, as `/search?q={q}` does, that is declared too. */
function withoutDeclaredQuery(path: string, parameters: JsonObject[]): string {
  const [, start, query] = /^([^?]*)\?(.*)$/.exec(path.replace(/\{[?&][^{}]*\}/g, '')) ?? [];
  if (query === undefined) return path.replace(/\{[?&][^{}]*\}/g, '');
  const isDeclared = (pair: string) => parameters.some((it) => it.in === 'query' && pair.startsWith(`${it.name}={`));
  return `${start}?${query
    .split('&')
    .filter((pair) => !isDeclared(pair))
    .join('&')}`.replace(/\?$/, '');
}
