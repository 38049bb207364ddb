import type { MethodCheck } from '../check-context.js';
import type { GrpcConfig } from './config.js';
import { findRpc, ProtoError, parseDefinition, STREAM_ARGUMENT } from './proto/definition.js';
import { toRequests } from './proto/requests.js';
import { ProtoValueError } from './proto/scalars.js';

const holdsPlaceholder = (value: unknown): boolean => typeof value === 'string' && /\{[^{}]+\}/.test(value);

export const check: MethodCheck<GrpcConfig> = (config, context) => {
  const { templates, api } = context;
  const { report, names } = templates;
  const { endpoint, serviceName, methodName, requestMapping } = config;
  context.needsEndpoint(endpoint);
  if (api?.auth?.type === 'apiKey' && api.auth.in === 'query')
    report([], "gRPC has no query to hold the API's key.", 'Send the key with "in: header".');
  if (Object.keys(api?.query ?? {}).length > 0)
    report([], 'gRPC has no query to hold the API\'s "query".', 'Move it to "headers".');
  if ([endpoint, api?.baseUrl].some((it) => typeof it === 'string' && it.includes('?')))
    report(['endpoint'], 'A gRPC address cannot have a query.', 'Remove it.');
  const definition = config.protoDefinition ?? api?.protoDefinition;
  if (definition === undefined)
    return report([], 'Nothing describes the service.', 'Add "protoDefinition", here or to the API.');

  try {
    const root = parseDefinition(definition);
    const rpc = findRpc(root, serviceName, methodName);
    if (requestMapping === undefined && !rpc.sendsStream) {
      toRequests(rpc, Object.fromEntries(names.map((name) => [name, '{argument}'])), holdsPlaceholder);
    } else if (requestMapping === undefined && !names.includes(STREAM_ARGUMENT)) {
      const hint = `Add a list argument "${STREAM_ARGUMENT}", or give "requestMapping" a list.`;
      report([], `${methodName} takes a stream of messages.`, hint);
    } else {
      const mapping = requestMapping ?? `{${STREAM_ARGUMENT}}`;
      templates.json(mapping, ['requestMapping']);
      context.mustUse();
      toRequests(rpc, mapping, holdsPlaceholder);
    }
  } catch (error) {
    if (error instanceof ProtoError)
      return report(error.field in config ? [error.field] : [], error.message, error.hint);
    if (!(error instanceof ProtoValueError)) throw error;
    report(
      requestMapping === undefined ? [] : ['requestMapping', ...error.path],
      `${error.path.join('.') || 'The request'} cannot be sent: ${error.message}.`,
      'Make the arguments, or "requestMapping", match the request message.',
    );
  }
};
