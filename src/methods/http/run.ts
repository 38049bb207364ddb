import { Failure } from '../../base/failures.js';
import { getOwn, type JsonObject, setOwn } from '../../base/json.js';
import { sequenceOf } from '../../base/media-types.js';
import type { Tool } from '../../catalog/model.js';
import { decodeHeader } from '../../outbound/charsets.js';
import { unsendable } from '../../outbound/failures.js';
import type { Reply } from '../../outbound/messages.js';
import { contentOf } from '../../outbound/replies.js';
import { refuseStatus } from '../../outbound/statuses.js';
import { possibleParts } from '../../schema/applies.js';
import { resolver } from '../../schema/references.js';
import { type Schemas, typesOf } from '../../schema/schema.js';
import { projectPatterns } from '../../workers/patterns/runner.js';
import { type Prepare, requestOptionsOf } from '../execution.js';
import type { Field } from '../parameters.js';
import { WithHeaders } from '../reply-headers.js';
import { allPairs, asQuery, fieldValue, headersOf, joined, valueEncoder } from '../styles.js';
import { bodyOf, type Filled, underOwnNames } from './body.js';
import { namesBesideRest, planHttp } from './check.js';
import { integerReader } from './integers.js';
import { pathOf } from './path.js';
import { readSequence } from './sequences.js';

export const prepare: Prepare<'http'> = (config, { templates, service, tool, catalog }) => {
  const plan = planHttp(config, templates);
  const base = service.base ?? service.endpoint(plan.origin);
  const start = base.origin + (plan.segments.length > 0 ? base.pathname.replace(/\/$/, '') : base.pathname);
  const fixedQuery = [...base.searchParams.keys(), ...service.queryNames];
  const taken = namesBesideRest(plan)?.concat(plan.rest === 'query' ? fixedQuery : []);
  // A request that could have nothing in its body is sent without one.
  const hasBody =
    config.bodyTemplate !== undefined ||
    templates.unused.length > 0 ||
    (tool.input.additionalProperties ?? tool.input.unevaluatedProperties) !== false;

  const readIntegers = integerReader(tool, catalog.schemas);
  const isList = givesList(tool, catalog.schemas);

  return async (given, call) => {
    const input = readIntegers ? await projectPatterns.run(given, readIntegers) : given;
    if (input instanceof Failure) throw unsendable('The arguments', 'a pattern takes too long over them');
    const rest: JsonObject = {};
    for (const name of Object.keys(input)) {
      if (templates.used.has(name)) continue;
      if (!taken || taken.includes(name)) throw unsendable(name, 'the request has no place for it');
      setOwn(rest, name, input[name]);
    }
    const fill = (fields: Field[]) => fields.map((field): Filled => [field, fieldValue(field, input, service)]);
    const query = asQuery(
      allPairs([...fill(plan.query), ...(plan.rest === 'query' ? underOwnNames(rest) : [])], 'query', fixedQuery),
    );
    const unnamed = fill(plan.unnamed).map(([field, value]) =>
      value === undefined ? '' : joined(field, value, valueEncoder(field, 'query')),
    );
    const search = [base.search.slice(1), ...unnamed, query].filter(Boolean).join('&');
    const url = new URL(start + pathOf(plan, input, service) + (search && `?${search}`));

    const made = plan.body && hasBody ? bodyOf(plan.body, input, plan.rest === 'body' ? rest : {}, service) : undefined;
    const body = made?.isEmpty && config.omitEmptyBody ? undefined : made;
    const headers: Record<string, string> = {
      accept: 'application/json, */*;q=0.8',
      ...headersOf(plan.headers, input, service),
    };
    if (!body) delete headers['content-type'];
    else if (plan.body?.encoding === 'multipart' || !headers['content-type']) headers['content-type'] = body.type;
    const cookie = asQuery(allPairs(fill(plan.cookies), 'cookie'), '; ');
    if (cookie) headers.cookie = cookie;

    const reply = await service.request({
      url,
      method: config.method,
      headers,
      body: body?.content,
      ...requestOptionsOf(call),
    });
    refuseStatus(reply);
    const sequence = isList && sequenceOf(String(reply.headers['content-type']));
    const content = await (sequence ? readSequence(reply, sequence) : contentOf(reply));
    await service.refuseFailure(content);
    return config.responseHeaders ? new WithHeaders(content, headersIn(reply, config.responseHeaders)) : content;
  };
};

/** Whether the tool says that the reply's body is a list. */
function givesList({ output = {}, http }: Tool, shared: Schemas): boolean {
  const body = http?.responseHeaders ? output.properties?.body : output;
  const parts = possibleParts(body, resolver(output, shared));
  return parts.some((part) => typesOf(part)?.includes('array'));
}

function headersIn({ headers }: Reply, names: string[]): Record<string, string> {
  return Object.fromEntries(
    names.flatMap((name) => {
      const value = getOwn(headers, name.toLowerCase());
      return value === undefined ? [] : [[name, decodeHeader([value].flat().join(', '))]];
    }),
  );
}
