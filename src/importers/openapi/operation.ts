import { isObject, type JsonObject, setOwn } from '../../catalog/json.js';
import type { HttpConfig, Parameter, Style, StyledParameter } from '../../catalog/methods/config.js';
import { isSettableHeader } from '../../catalog/methods/parameters.js';
import { IDEMPOTENCY_ARGUMENT } from '../../catalog/model.js';
import { ASSERTIONS, isSchemaObject, type Schema, type SchemaObject, type Schemas } from '../../catalog/schema.js';
import { Validator } from '../../catalog/validator.js';
import { claimName } from '../../catalog/words.js';
import { type Operation, Unimportable } from '../imported.js';
import { isRounded } from '../schemas.js';
import { type BodyArguments, isJsonType, readBody } from './body.js';
import { attempt, type Documents } from './documents.js';
import type { SchemaConverter } from './schemas.js';

const SECTIONS = { path: 'pathParams', query: 'queryParams', header: 'headers', cookie: 'cookies' } as const;
type Place = keyof typeof SECTIONS;

/** OpenAPI has a description's parameters of these names ignored. */
const IGNORED_HEADERS = /^(accept|content-type|authorization)$/i;

interface Argument {
  place: Place | 'body';
  /** In the request. */
  name: string;
  schema: Schema;
  isRequired: boolean;
  how: Omit<StyledParameter, 'value'>;
}

export interface Described {
  method: HttpConfig['method'];
  path: string;
  operation: JsonObject;
  /** Followed, with those of the path, and without the one that the API's key goes in. */
  parameters: JsonObject[];
}

/** Reads operations' arguments, results and requests. */
export class OperationReader {
  readonly #defaults = new Map<string, boolean>();

  constructor(
    private readonly documents: Documents,
    private readonly schemas: SchemaConverter,
  ) {}

  read({ method, path: written, operation, parameters }: Described): Pick<Operation, 'input' | 'output' | 'method'> {
    const path = withoutDeclaredQuery(written, parameters);
    const body = operation.requestBody
      ? readBody(this.documents.follow(operation.requestBody), this.schemas)
      : undefined;
    const inPath = [...path.matchAll(/\{([^{}]+)\}/g)].map(([, name]) => name as string);
    const undeclared = inPath.filter((name) => !parameters.some((it) => it.in === 'path' && it.name === name));
    const all = [
      ...[
        ...parameters,
        ...[...new Set(undeclared)].map((name) => ({ name, in: 'path', schema: { type: 'string' } })),
      ].flatMap((it) => this.#parameter(it, inPath)),
      ...bodyArguments(body),
    ];
    const keys = keysOf(all);
    const http: HttpConfig = { method, path: path.replace(/#.*/, '') };
    const bodyFields: Record<string, Parameter> = {};
    const isBodyImplied = ['POST', 'PUT', 'PATCH'].includes(method);

    for (const [{ place, name, how }, key] of keys) {
      const isStyled = Object.keys(how).length > 0;
      const parameter = isStyled ? { value: `{${key}}`, ...how } : `{${key}}`;
      if (place === 'body') {
        if (isStyled || key !== name || !isBodyImplied) setOwn(bodyFields, name, parameter);
      } else if (place !== 'path' || isStyled || key !== name)
        http[SECTIONS[place]] = { ...http[SECTIONS[place]], [name]: parameter };
    }
    const ofBody = [...keys].filter(([{ place }]) => place === 'body');
    if (body) {
      if (body.contentType) http.headers = { ...http.headers, 'Content-Type': body.contentType };
      if (body.encoding !== 'json') http.bodyEncoding = body.encoding;
      const whole = `{${ofBody[0]?.[1]}}`;
      if (!body.fields) http.bodyTemplate = body.isBytes ? { value: whole, base64: true } : whole;
      else if (Object.keys(bodyFields).length > 0 || ofBody.length === 0) http.bodyTemplate = bodyFields;
      if (!body.isRequired && body.encoding !== 'raw' && (body.fields || body.encoding !== 'json'))
        http.omitEmptyBody = true;
    }

    const properties: Schemas = Object.fromEntries([...keys].map(([{ schema }, key]) => [key, schema]));
    const required = [...keys]
      .filter(([it]) => it.isRequired && (it.place !== 'body' || body?.isRequired))
      .map(([, key]) => key);
    // A body that may be left out still needs its required fields once any field is given.
    const needed = body?.isRequired ? [] : ofBody.filter(([it]) => it.isRequired).map(([, key]) => key);
    const dependencies = ofBody
      .map(([, key]) => [key, needed.filter((it) => it !== key)] as const)
      .filter(([, others]) => others.length > 0);
    const input: SchemaObject = {
      type: 'object',
      properties,
      ...(required.length > 0 && { required }),
      ...(dependencies.length > 0 && { dependentRequired: Object.fromEntries(dependencies) }),
      ...(body?.others !== undefined && isBodyImplied && { additionalProperties: body.others }),
    };
    const { output, accept } = this.#result(operation);
    if (accept) http.headers = { ...http.headers, Accept: accept };
    return { input, output, method: { http } };
  }

  #parameter(
    { name, in: place, required, description, schema, content, style, explode }: JsonObject,
    inPath: string[],
  ): Argument[] {
    if (typeof name !== 'string' || !Object.hasOwn(SECTIONS, String(place)))
      throw new Unimportable('one of its parameters has no name, or no place that is known');
    if (
      place === 'path'
        ? !inPath.includes(name)
        : place === 'header' && (IGNORED_HEADERS.test(name) || !isSettableHeader(name))
    )
      return [];
    const [type, media] = Object.entries(isObject(content) ? content : {})[0] ?? [];
    const written = schema ?? (isObject(media) ? media.schema : undefined) ?? { type: 'string' };
    const { default: fallback, ...stated } = isObject(written) ? written : ({} as JsonObject);
    const said = typeof description === 'string' ? { description } : {};
    const plain = this.schemas.convert({ ...stated, ...said }, 'input');
    // A parameter's default is what the server takes anyway, so sending it changes nothing.
    const isKept = fallback !== undefined && required !== true && isSchemaObject(plain) && this.#fits(plain, fallback);

    const usual = place === 'query' || place === 'cookie' ? 'form' : 'simple';
    const chosen = (type && isJsonType(type) ? 'json' : (style ?? usual)) as Style;
    const usualExplode = chosen === 'form' || chosen === 'deepObject';
    const how = {
      ...(chosen !== usual && { style: chosen }),
      ...(typeof explode === 'boolean' && explode !== usualExplode && { explode }),
    };
    return [
      {
        place: place as Place,
        name,
        schema: isKept ? { ...plain, default: fallback } : plain,
        isRequired: place === 'path' || required === true,
        how,
      },
    ];
  }

  #fits(schema: SchemaObject, value: unknown): boolean {
    const assertions = Object.fromEntries(Object.entries(schema).filter(([keyword]) => ASSERTIONS.has(keyword)));
    const key = JSON.stringify([assertions, value]);
    const accepts = () => new Validator(assertions, { shared: this.schemas.shared }).accepts(value);
    // The schema has not been checked yet, and a malformed one throws.
    if (!this.#defaults.has(key))
      this.#defaults.set(key, value !== null && !isRounded(value) && attempt(accepts, false));
    return this.#defaults.get(key) === true;
  }

  /** The union of the successful replies, if each of them is JSON with a schema, or has no body. */
  #result({ responses }: JsonObject): { output?: SchemaObject; accept?: string } {
    const successes = Object.entries(isObject(responses) ? responses : {}).filter(([status]) => /^2/.test(status));
    const replies = successes.map(([status, response]) => {
      const { content } = this.documents.follow(response);
      const types = Object.entries(isObject(content) ? content : {});
      const [type, media] =
        types.find(([it]) => it === 'application/json') ?? types.find(([it]) => isJsonType(it) || it === '*/*') ?? [];
      const schema = isObject(media) && media.schema ? this.schemas.convert(media.schema, 'output') : undefined;
      return { type, schema: status === '204' ? ({ type: 'null' } as const) : schema, isBare: types.length === 0 };
    });
    const vendorType = replies.find(({ type }) => type)?.type;
    const accept = vendorType && /\+json/.test(vendorType) ? vendorType : undefined;
    if (!replies.some(({ schema }) => schema) || !replies.every(({ schema, isBare }) => schema || isBare))
      return { accept };
    const branches = [
      ...new Map(replies.map(({ schema = { type: 'null' } as const }) => [JSON.stringify(schema), schema])).values(),
    ];
    return { accept, output: [branches.length > 1 ? { anyOf: branches } : branches[0]].find(isSchemaObject) };
  }
}

/** Some paths spell out a query parameter, as `/search?q={q}` does, that is declared too. */
function withoutDeclaredQuery(path: string, parameters: JsonObject[]): string {
  const [, start, query] = /^([^?]*)\?(.*)$/.exec(path) ?? [];
  if (query === undefined) return path;
  const isDeclared = (pair: string) => parameters.some((it) => it.in === 'query' && pair.startsWith(`${it.name}={`));
  return `${start}?${query
    .split('&')
    .filter((pair) => !isDeclared(pair))
    .join('&')}`.replace(/\?$/, '');
}

function bodyArguments(body: BodyArguments | undefined): Argument[] {
  if (!body) return [];
  if (body.fields) return body.fields.map((field) => ({ place: 'body', ...field }));
  return [{ place: 'body', name: 'body', schema: body.whole ?? {}, isRequired: true, how: {} }];
}

/** An argument goes by its own name, and by `<place>_<name>` where that clashes or cannot be an argument's. */
function keysOf(all: Argument[]): Map<Argument, string> {
  const isFree = ({ name }: Argument) =>
    all.filter((other) => other.name === name).length === 1 &&
    ![IDEMPOTENCY_ARGUMENT, '__proto__', ''].includes(name) &&
    !/[{}"\\]/.test(name);
  const taken = new Set(all.filter(isFree).map(({ name }) => name));
  return new Map(
    all.map((it) => [it, isFree(it) ? it.name : claimName(`${it.place}_${it.name.replace(/[{}"\\]/g, '')}`, taken)]),
  );
}
