import { HEADER_NAME } from '../../base/headers.js';
import { getOwn, isObject, type Path, valueAt } from '../../base/json.js';
import { type Sequence, sequenceOf } from '../../base/media-types.js';
import { listOf } from '../../base/words.js';
import type { Api, Parameter } from '../../catalog/config.js';
import { asText, checkXmlPlaces, type JsonTemplate, type Template, Templates } from '../../catalog/templates.js';
import type { SchemaObject } from '../../schema/schema.js';
import type { MethodCheck } from '../check-context.js';
import { type Field, METHOD_OVERRIDE, parseField, parseFields, SECRET_HEADER } from '../parameters.js';
import type { HttpConfig } from './config.js';

export type BodyPlan =
  /** `keys` are those that the template has, if it is an object or there is none. */
  | { encoding: 'json'; template?: JsonTemplate; keys?: string[]; sequence?: Exclude<Sequence, 'events'> }
  | { encoding: 'form-urlencoded' | 'multipart'; fields: Field[]; whole?: Template }
  | { encoding: 'raw'; template: Template; isXml: boolean; base64: boolean };

/** An `http` method with its templates parsed. */
export interface HttpPlan {
  /** If the path is a URL. */
  origin?: string;
  segments: (string | Field)[][];
  query: Field[];
  /** The query's parameter with the empty name, if any, whose value stands alone. */
  unnamed: Field[];
  headers: Field[];
  cookies: Field[];
  body?: BodyPlan;
  /** Where the arguments that no template uses go. */
  rest: 'query' | 'body';
}

/** The methods whose leftover arguments go to the query. */
export const TO_QUERY = ['GET', 'HEAD', 'DELETE', 'OPTIONS'];

export function planHttp(config: HttpConfig, templates: Templates): HttpPlan {
  const [, origin, path = '', search = ''] = /^(https?:\/\/[^/?#]*)?([^?#]*)(?:\?([^#]*))?/is.exec(config.path) ?? [];
  if (origin !== undefined && (/[{}@]/.test(origin) || !URL.canParse(origin))) {
    templates.report(
      ['path'],
      'The origin must be a fixed address, without a placeholder or a password.',
      'Name the service under "apis" in toolc.yaml.',
    );
  }
  if (config.path.includes('#'))
    templates.report(['path'], 'What follows # is never sent.', 'Remove it, or write %23.');
  const parameters = parseFields(config.queryParams, 'query', ['queryParams'], templates);
  const plan = {
    origin,
    segments: planPath(path, config.pathParams ?? {}, templates),
    query: [
      ...pairsIn(search).map(([name, value]) =>
        parseField(templates.fixedKey(name, []), value, 'query', ['path'], templates),
      ),
      ...parameters.filter(({ name }) => name !== ''),
    ],
    unnamed: parameters.filter(({ name }) => name === ''),
    headers: parseFields(config.headers, 'header', ['headers'], templates),
    cookies: parseFields(config.cookies, 'cookie', ['cookies'], templates),
    rest: TO_QUERY.includes(config.method) ? ('query' as const) : ('body' as const),
  };
  return { ...plan, body: planBody(config, plan.rest === 'body', templates) };
}

function pairsIn(search: string): [string, string][] {
  return [...new URLSearchParams(search)];
}

/** A placeholder in the path names one of `pathParams`, or else an argument. */
function planPath(path: string, parameters: Record<string, Parameter>, templates: Templates): HttpPlan['segments'] {
  const own = new Templates([...Object.keys(parameters), ...templates.names], templates.report);
  const segments = path
    .replace(/^\//, '')
    .split('/')
    .map((segment) =>
      own.text(segment, ['path']).map((part) => {
        if (typeof part === 'string') return part;
        const name = part.join('.');
        const parameter = getOwn(parameters, name);
        return parseField(
          name,
          parameter ?? `{${name}}`,
          'path',
          parameter === undefined ? ['path'] : ['pathParams', name],
          templates,
        );
      }),
    );
  for (const name of Object.keys(parameters).filter((it) => !own.used.has(it)))
    templates.report(['pathParams', name], `The path has no {${name}}.`, 'Remove it, or put it in the path.');
  return path === '' ? [] : segments;
}

function planBody(
  { bodyTemplate: written, bodyEncoding, headers, omitEmptyBody }: HttpConfig,
  takesRest: boolean,
  templates: Templates,
): BodyPlan | undefined {
  const at: Path = ['bodyTemplate'];
  const refuse = (message: string, hint: string) => void templates.report(at, message, hint);
  if (written === undefined && !takesRest) {
    if (bodyEncoding || omitEmptyBody)
      templates.report(
        [bodyEncoding ? 'bodyEncoding' : 'omitEmptyBody'],
        'This request has no body.',
        'Remove this, or write a bodyTemplate.',
      );
    return undefined;
  }
  const type = String(Object.entries(headers ?? {}).find(([name]) => name.toLowerCase() === 'content-type')?.[1] ?? '');
  if (bodyEncoding === 'raw') {
    const { value, base64 = false } = isObject(written) ? written : { value: written };
    if (typeof value !== 'string')
      return refuse(
        'A raw body needs a bodyTemplate that is text.',
        'Write the text, or { value: "{name}", base64: true } for bytes.',
      );
    const template = templates.text(value, at);
    const isMixed = template.length > 1 && template.some((part) => typeof part !== 'string');
    const isXml = isMixed && (/xml/i.test(type) || /^\s*</.test(value));
    if (isXml) checkXmlPlaces(template, at, templates.report);
    if (isMixed && (/json|urlencoded/i.test(type) || isObject(templates.readJsonText(value))))
      refuse('In a raw body, an argument could add a field.', 'Use the bodyEncoding json or form-urlencoded.');
    return { encoding: 'raw', template, isXml, base64: base64 === true };
  }
  if (bodyEncoding === 'form-urlencoded' || bodyEncoding === 'multipart') {
    if (typeof written === 'string' && /^\{[^{}"]+\}$/.test(written))
      return { encoding: bodyEncoding, fields: [], whole: templates.text(written, at) };
    const fields =
      typeof written === 'string'
        ? (templates.readJsonText(written) ?? Object.fromEntries(pairsIn(written)))
        : (written ?? {});
    const isField = (it: unknown) =>
      isObject(it) ? typeof (it.value ?? it.env) === 'string' : it !== null && !Array.isArray(it);
    if (!isObject(fields) || !Object.values(fields).every(isField))
      return refuse(
        'A form needs a bodyTemplate of named fields.',
        'Give each a template, or { value, style, explode }.',
      );
    return {
      encoding: bodyEncoding,
      fields: parseFields(
        fields as Record<string, Parameter>,
        bodyEncoding === 'multipart' ? 'part' : 'form',
        at,
        templates,
      ),
    };
  }
  if (written === undefined) return { encoding: 'json', keys: [] };
  const value = typeof written === 'string' ? templates.readJsonText(written) : written;
  if (value === undefined)
    return refuse(
      'The bodyTemplate is not JSON.',
      'Write it as a mapping whose values hold {name}, or set bodyEncoding to raw.',
    );
  const sequence = sequenceOf(type);
  return {
    encoding: 'json',
    sequence: sequence === 'events' ? undefined : sequence,
    template: templates.json(value, at),
    keys: isObject(value) ? Object.keys(value) : undefined,
  };
}

/** The names that the place of the leftover arguments has already, or nothing if it can take none. */
export function namesBesideRest({ rest, query, body }: HttpPlan): string[] | undefined {
  if (rest === 'query') return query.map(({ name }) => name);
  if (body?.encoding === 'json') return body.keys;
  return body && body.encoding !== 'raw' && !body.whole ? body.fields.map(({ name }) => name) : undefined;
}

export const check: MethodCheck<HttpConfig> = (config, { templates, api, alwaysGiven, mustUse, toolClass }) => {
  const { report } = templates;
  const plan = planHttp(config, templates);
  if (plan.origin === undefined && !api)
    report(['path'], 'The path is relative, and the tool names no api.', 'Write a whole URL, or add "api".');
  if (plan.origin !== undefined && api)
    report(
      ['path'],
      "The path is a whole URL, so the API's address and credentials would not apply.",
      'Write it relative to the API, or remove "api".',
    );
  for (const part of plan.segments.flat()) {
    const optional =
      typeof part === 'string' || 'env' in part.source
        ? undefined
        : part.source.find((it) => typeof it !== 'string' && !alwaysGiven.has(it[0] as string));
    if (optional)
      report(
        ['path'],
        `The path needs the argument ${optional[0]}, which a call may leave out.`,
        'Require it, or give it a default.',
      );
  }
  if (toolClass === 'read') checkOnlyReads(config, api, templates);
  for (const [index, name] of (config.responseHeaders ?? []).entries()) {
    if (!HEADER_NAME.test(name) || SECRET_HEADER.test(name))
      report(
        ['responseHeaders', index],
        `${JSON.stringify(name)} is not a header that a result may hold.`,
        'Remove it, or check its spelling. Cookies and credentials stay with the server.',
      );
  }
  const taken = namesBesideRest(plan);
  if (!taken) return mustUse();
  const clashing = templates.unused.filter((name) => taken.includes(name));
  if (clashing.length > 0)
    report(
      [],
      `${listOf(clashing, 'and')} would be sent under a name that the ${plan.rest} has already.`,
      'Use the argument in a template, or rename it.',
    );
};

/** A POST may only search, so it passes. An override must be fixed, since a caller could otherwise choose DELETE. */
function checkOnlyReads(config: HttpConfig, api: Api | undefined, { report, unused }: Templates): void {
  const changes = (method: unknown) =>
    !/^(GET|HEAD|OPTIONS|QUERY|POST)$/i.test(asText(valueAt(method, ['value']) ?? method));
  const hint = 'Give it the class write, send or operator.';
  if (changes(config.method)) report(['method'], `A read tool cannot ${config.method}, which changes things.`, hint);
  const { headers, queryParams, bodyTemplate, path } = config;
  const override = [
    ...[headers, queryParams, bodyTemplate, api?.headers, api?.query].filter(isObject).flatMap(Object.entries),
    ...pairsIn(path.replace(/^[^?]*/, '')),
    ...unused.map((name) => [name, `{${name}}`] as const),
  ].find(([name, value]) => METHOD_OVERRIDE.test(name) && changes(value));
  if (override)
    report(
      [],
      `With ${override[0]}, this read tool could change things.`,
      'Fix it at GET, remove it, or give the tool another class.',
    );
}

/** With `responseHeaders`, the result is `{ body, headers }`. */
export function bodyOf({ responseHeaders }: HttpConfig, output: SchemaObject | undefined): unknown {
  return responseHeaders ? output?.properties?.body : output;
}
