import { type JsonObject, setOwn } from '../../catalog/json.js';
import { type HttpPlan, namesBesideRest, planHttp } from '../../catalog/methods/http.js';
import type { Field } from '../../catalog/methods/parameters.js';
import { type Prepare, unsendable } from '../execution.js';
import { contentOf, refuseStatus } from '../replies.js';
import type { Service } from '../service.js';
import { bodyOf, type Filled, underOwnNames } from './body.js';
import { allPairs, asQuery, fieldValue, headersOf, inOnePiece, percentEncoder } from './styles.js';

export const prepare: Prepare<'http'> = (config, { templates, service, tool }) => {
  const plan = planHttp(config, templates);
  const base = service.base ?? service.endpoint(plan.origin);
  const start = base.origin + (plan.segments.length > 0 ? base.pathname.replace(/\/$/, '') : base.pathname);
  const { auth } = service.api ?? {};
  const fixedQuery = [
    ...base.searchParams.keys(),
    ...(auth?.type === 'apiKey' && auth.in === 'query' ? [auth.name] : []),
  ];
  const taken = namesBesideRest(plan)?.concat(plan.rest === 'query' ? fixedQuery : []);
  // A request that could have nothing in its body is sent without one.
  const hasBody =
    config.bodyTemplate !== undefined ||
    templates.unused.length > 0 ||
    (tool.input.additionalProperties ?? tool.input.unevaluatedProperties) !== false;

  return async (input, call) => {
    const rest: JsonObject = {};
    for (const name of Object.keys(input)) {
      if (templates.used.has(name)) continue;
      if (!taken || taken.includes(name)) throw unsendable(name, 'the request has no place for it');
      setOwn(rest, name, input[name]);
    }
    const fill = (fields: Field[]) => fields.map((field): Filled => [field, fieldValue(field, input, service)]);
    const query = asQuery(
      allPairs([...fill(plan.query), ...(plan.rest === 'query' ? underOwnNames(rest) : [])], fixedQuery),
    );
    const search = [base.search.slice(1), query].filter(Boolean).join('&');
    const url = new URL(start + pathOf(plan, input, service) + (search && `?${search}`));

    const made = plan.body && hasBody ? bodyOf(plan.body, input, plan.rest === 'body' ? rest : {}, service) : undefined;
    const body = made?.isEmpty && config.omitEmptyBody ? undefined : made;
    const headers: Record<string, string> = {
      accept: 'application/json, */*;q=0.8',
      ...headersOf(plan.headers, input, service),
    };
    if (!body) delete headers['content-type'];
    else if (plan.body?.encoding === 'multipart' || !headers['content-type']) headers['content-type'] = body.type;
    const cookie = asQuery(allPairs(fill(plan.cookies)), '; ');
    if (cookie) headers.cookie = cookie;

    const reply = await service.request({
      url,
      method: config.method,
      headers,
      body: body?.content,
      signal: call.ending,
    });
    refuseStatus(reply);
    return contentOf(reply);
  };
};

function pathOf({ segments }: HttpPlan, input: JsonObject, service: Service): string {
  let path = '';
  for (const parts of segments) {
    const segment = parts
      .map((part) =>
        typeof part === 'string' ? part : inOnePiece(part, fieldValue(part, input, service), percentEncoder(part.name)),
      )
      .join('');
    const field = parts.find((part) => typeof part !== 'string');
    if (field && /^(\.|%2e){0,2}$/i.test(segment))
      throw unsendable(field.name, 'a segment of a path cannot be empty, "." or ".."');
    path += `/${segment}`;
  }
  return path;
}
