import { isObject, type JsonObject, setOwn } from '../../../base/json.js';
import { claimName } from '../../../base/words.js';
import type { Parameter } from '../../../catalog/config.js';
import { IDEMPOTENCY_ARGUMENT } from '../../../catalog/model.js';
import type { Operation } from '../../../importers/imported.js';
import type { Schema, SchemaObject, Schemas } from '../../../schema/schema.js';
import { TO_QUERY } from '../check.js';
import type { HttpConfig } from '../config.js';
import { type BodyArguments, readBody } from './body.js';
import type { Reading } from './content.js';
import { attempt, type Documents } from './documents.js';
import { type Argument, fixedMediaType, readParameters, SECTIONS } from './parameters.js';
import { readResult } from './result.js';
import type { SchemaConverter } from './schemas.js';

export interface Described {
  method: HttpConfig['method'];
  path: string;
  operation: JsonObject;
  /** Followed, with those of the path, and without the one that the API's key goes in. */
  parameters: JsonObject[];
}

/** Reads operations' arguments, results and requests. */
export class OperationReader {
  #conditional: Set<string> | undefined;

  constructor(
    private readonly documents: Documents,
    private readonly schemas: SchemaConverter,
  ) {}

  read({
    method,
    path: written,
    operation,
    parameters,
  }: Described): Pick<Operation, 'input' | 'output' | 'method' | 'notes'> {
    const { documents, schemas } = this;
    const reading: Reading = { documents, schemas, notes: new Set() };
    const isHead = method === 'HEAD';
    const body = operation.requestBody
      ? readBody(documents.follow(operation.requestBody), isHead || method === 'GET', reading)
      : undefined;
    const { path, all } = readParameters(written, parameters, reading);
    const { http, input } = requestOf({ method, path }, [...all, ...bodyArguments(body)], body);
    const needsEtag = () => this.#isConditional(written);
    const { output, accept, responseHeaders } = readResult(operation, { isHead, needsEtag }, reading);

    const types = {
      'Content-Type':
        body?.contentType ??
        (body?.encoding === 'json' ? fixedMediaType('content-type', parameters, reading) : undefined),
      Accept: accept ?? fixedMediaType('accept', parameters, reading),
    };
    for (const [name, type] of Object.entries(types)) if (type) http.headers = { ...http.headers, [name]: type };
    if (responseHeaders) http.responseHeaders = responseHeaders;
    return { input, output, method: { http }, notes: [...reading.notes] };
  }

  /** Whether a write takes `If-Match` at this path or below it, or at an item of this collection. */
  #isConditional(path: string): boolean {
    const { documents } = this;
    const followed = (value: unknown) => attempt(() => documents.follow(value), {});
    const asks = (holder: unknown) =>
      isObject(holder) && [holder.parameters].flat().some((it) => /^if-match$/i.test(String(followed(it).name)));
    this.#conditional ??= new Set(
      Object.entries(isObject(documents.root.paths) ? documents.root.paths : {}).flatMap(([key, written]) => {
        const item = followed(written);
        const writes = [item.put, item.patch, item.post, item.delete].filter(Boolean);
        const own = key.replace(/[?#].*/, '');
        return writes.length > 0 && [item, ...writes].some(asks) ? [own, own.replace(/\/[^/]*$/, '')] : [];
      }),
    );
    return this.#conditional.has(path.replace(/[?#].*/, ''));
  }
}

/** Gives each argument its name in the input, and its place in the request. */
function requestOf(
  http: HttpConfig,
  all: Argument[],
  body: BodyArguments | undefined,
): { http: HttpConfig; input: SchemaObject } {
  for (const { place, name, fixed } of all)
    if (fixed && place !== 'body') http[SECTIONS[place]] = { ...http[SECTIONS[place]], [name]: fixed };
  const keys = keysOf(all.filter(({ fixed }) => !fixed));
  const properties: Schemas = {};
  const taken = new Set(keys.values());
  /** Adds an argument that the description has no name for, and gives its placeholder. */
  const added = (name: string, schema: Schema) => {
    const key = claimName(name, taken);
    properties[key] = schema;
    return `{${key}}`;
  };
  const bodyFields: Record<string, Parameter> = {};
  const isBodyImplied = !TO_QUERY.includes(http.method);

  for (const [{ place, name, sentAs = name, schema, how, file }, key] of keys) {
    properties[key] = schema;
    const about = file && {
      filename: added(`${key}_filename`, file.filename),
      ...(file.contentType && { contentType: added(`${key}_content_type`, file.contentType) }),
    };
    const isStyled = Object.keys(how).length > 0;
    const parameter = isStyled ? { value: `{${key}}`, ...how, ...about } : `{${key}}`;
    if (place === 'body') {
      if (isStyled || key !== name || !isBodyImplied) setOwn(bodyFields, name, parameter);
    } else if (place !== 'path' || isStyled || key !== name)
      http[SECTIONS[place]] = { ...http[SECTIONS[place]], [sentAs]: parameter };
  }
  const ofBody = [...keys].filter(([{ place }]) => place === 'body');
  if (body) {
    if (body.typeChoice) http.headers = { ...http.headers, 'Content-Type': added('content_type', body.typeChoice) };
    if (body.encoding !== 'json') http.bodyEncoding = body.encoding;
    const whole = `{${ofBody[0]?.[1]}}`;
    if (!body.fields) http.bodyTemplate = body.isBytes ? { value: whole, base64: true } : whole;
    else if (Object.keys(bodyFields).length > 0 || ofBody.length === 0) http.bodyTemplate = bodyFields;
    if (!body.isRequired && body.encoding !== 'raw' && (body.fields || body.encoding !== 'json'))
      http.omitEmptyBody = true;
  }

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
  return { http, input };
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
