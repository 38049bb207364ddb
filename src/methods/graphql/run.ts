import { Failure } from '../../base/failures.js';
import { isObject, type JsonObject, valueAt } from '../../base/json.js';
import { escapeRegExp } from '../../base/wildcards.js';
import { jsonOf } from '../../outbound/replies.js';
import { retryAfterMsOf } from '../../outbound/retry-after.js';
import { refuseStatus } from '../../outbound/statuses.js';
import { picker } from '../data-path.js';
import { PartialData, type Prepare, requestOptionsOf } from '../execution.js';
import { parseFields } from '../parameters.js';
import { headersOf } from '../styles.js';
import { failureOfErrors, hasValue, messagesOf } from './errors.js';

const MAX_ERRORS = 50;

export const prepare: Prepare<'graphql'> = ({ endpoint, query, variables, headers }, { templates, service, tool }) => {
  const url = service.endpoint(endpoint);
  const fields = parseFields(headers, 'header', [], templates);
  const mapped = templates.json(
    variables ??
      Object.fromEntries(
        templates.names
          .filter((name) => new RegExp(`\\$${escapeRegExp(name)}\\b`).test(query))
          .map((name) => [name, `{${name}}`]),
      ),
    [],
  );
  // A connection is paged from one end, so `last` puts aside the query's default for `first`.
  const hasPageSize = /\$first: \w+ = \d/.test(query) && /\$last\b/.test(query);
  const variablesOf = (input: JsonObject) => {
    const given = mapped.fill(input) as JsonObject;
    return hasPageSize && (given.last ?? null) !== null ? { first: null, ...given } : given;
  };
  // A query changes nothing whatever its tool's class, and a stored tool is a write unless it says otherwise.
  const isSafe = tool.class === 'read' || !/\bmutation\b/.test(query);
  const { dataPath } = tool.responseMapping ?? {};
  const resultIn = dataPath === undefined ? (data: unknown) => data : picker(dataPath);

  return async (input, call) => {
    const reply = await service.request({
      url,
      method: 'POST',
      headers: {
        accept: 'application/graphql-response+json, application/json',
        'content-type': 'application/json',
        ...headersOf(fields, input, service),
      },
      body: JSON.stringify({ query, variables: variablesOf(input) }),
      ...requestOptionsOf(call),
      isSafe,
    });
    refuseStatus(reply);
    const answer = await jsonOf(reply);
    await service.refuseFailure(answer);
    const { data, errors } = isObject(answer) ? answer : ({} as Record<string, never>);
    if (Array.isArray(errors) && errors.length > 0) {
      if (isSafe && hasValue(data) && resultIn(data) !== null) return new PartialData(data, outlined(errors));
      // What a mutation did give tells its caller what to check.
      const given = hasValue(data) && !isSafe && !tool.pick && !dataPath ? `; data: ${JSON.stringify(data)}` : '';
      const [failure, didNothing] = failureOfErrors(
        data,
        errors,
        messagesOf(errors) + given,
        retryAfterMsOf(reply.headers),
      );
      if (didNothing) call.effects?.retract();
      throw failure;
    }
    if (!isObject(data))
      throw new Failure('upstream_error', 'The reply is not one of GraphQL.', {
        outside: JSON.stringify(answer),
      });
    return data;
  };
};

/** An error's extensions are left out, as they may hold a stack trace or data that `pick` hides. A list may have an error for each item. */
function outlined(errors: unknown[]): unknown[] {
  const shown = errors.slice(0, MAX_ERRORS).map((error) => ({
    message: valueAt(error, ['message']) ?? 'An error without a message.',
    path: valueAt(error, ['path']),
  }));
  return errors.length > MAX_ERRORS ? [...shown, { message: `${errors.length - MAX_ERRORS} more errors.` }] : shown;
}
