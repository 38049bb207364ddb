// A stored tool is a YAML definition in other words. This translates the one into the other, and findings back.

import { isObject, type JsonObject } from '../../../base/json.js';
import { show, showPath } from '../../../base/words.js';
import type { Finding } from '../../../catalog/diagnostics.js';
import { type Connection, ownAddress, referenceOf, STORED_API_KEY } from './connection.js';
import { EXECUTION_METHODS, type ToolRecord } from './records.js';

export const DEFAULT_SCOPES = ['TOOLS_EXECUTE'];
const MAX_PROBLEMS = 5;

const FIELD_OF: Record<string, string> = {
  ...Object.fromEntries(Object.values(EXECUTION_METHODS)),
  input: 'parameters',
  api: 'apiId',
};

export function definitionOf({ fields, auth }: ToolRecord, connection: Connection): JsonObject {
  const [method, field] = EXECUTION_METHODS[fields.executionMethod];
  let config = fields[field];
  // A tool with credentials of its own gets an API of its own, which takes over the address.
  const address = auth && fields.apiId === undefined ? ownAddress(fields) : '';
  if (address && isObject(config))
    config =
      method === 'http'
        ? { ...config, path: String(config.path).slice(address.length) }
        : { ...config, endpoint: undefined };
  const timeout = fields.configuration?.timeout;
  const definition = {
    name: fields.name,
    description: fields.description,
    class: fields.class ?? 'write',
    scopes: fields.scopes ?? DEFAULT_SCOPES,
    toolsets: fields.toolsets,
    input: fields.parameters,
    output: fields.output,
    deprecated: fields.status === 'deprecated' ? 'It may be removed.' : undefined,
    timeout: timeout && `${timeout}ms`,
    api: connection.api && STORED_API_KEY,
    [method]: config,
  };
  return JSON.parse(JSON.stringify(definition));
}

/** What is wrong with how a tool is connected, in ways that a YAML tool cannot be. */
export function connectionProblem({ fields, auth }: ToolRecord, { source, isShared }: Connection): string | undefined {
  const { executionMethod: method, apiId } = fields;
  const id = referenceOf(fields);
  if (method === 'llm' && (auth || apiId !== undefined))
    return `${auth ? 'authConfig' : 'apiId'}: An llm tool connects through its provider, so this would be ignored.`;
  if (id !== undefined && !source)
    return method === 'llm'
      ? `llmConfig.providerId: There is no provider ${show(id)}.`
      : `apiId: There is no API ${show(id)}.`;
  if (isShared && auth) return 'authConfig: A shared API has its own credentials.';
  if (isShared && method === 'sdk') return "apiId: An sdk tool is never given a shared API's credentials.";
  if (auth && id === undefined && method !== 'custom' && method !== 'sdk' && !ownAddress(fields))
    return `${method}Config.${method === 'http' ? 'path' : 'endpoint'}: Without apiId, this must be a whole URL with a fixed origin.`;
  return undefined;
}

/** The errors among `findings`, each after the field that it is about. */
export function describeFindings(findings: Finding[]): string {
  const problems = findings
    .filter(({ severity }) => severity === 'error')
    .map(
      ({
        place: {
          path: [key = '', ...rest],
        },
        message,
        hint,
      }) => {
        // What a hint says of toolc.yaml is not a tenant's to act on.
        const advice = hint.split(/(?<=[.?]) /).filter((sentence) => !sentence.includes('toolc.yaml'));
        const text = [message, ...advice].join(' ').replace(/"(api|input)"/g, (_, name) => `"${FIELD_OF[name]}"`);
        return `${showPath([FIELD_OF[key] ?? key, ...rest])}: ${text}`;
      },
    );
  return problems.length > MAX_PROBLEMS
    ? `${problems.slice(0, MAX_PROBLEMS).join(' ')} There are ${problems.length - MAX_PROBLEMS} more.`
    : problems.join(' ');
}
