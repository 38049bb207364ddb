import { isObject } from '../../../base/json.js';
import { replaceTokens } from '../../../base/json-tokens.js';
import { quote } from '../../../base/shell.js';
import type { ToolDetail } from '../shapes.js';
import { siteUrl } from './api.js';
import type { Run } from './runs.js';

/** The same call as an application makes it. It names the API key's variable, and holds no secret. */
export function curlOf(tool: ToolDetail, { body, key }: Run): string {
  return [
    `curl ${quote(siteUrl(`v1/actions/${tool.name}`))}`,
    '-H "Authorization: Bearer $TOOLC_API_KEY"',
    ...(tool.class === 'read' ? [] : [`-H ${quote(`Idempotency-Key: ${key.value}`)}`]),
    "-H 'Content-Type: application/json'",
    `--data-raw ${quote(withoutSecrets(body.trim() || '{}', new Set(secretsIn(tool.input))))}`,
  ].join(' \\\n  ');
}

/** The names of the properties, at any depth, that the schema marks as secret. */
function secretsIn(schema: unknown): string[] {
  if (typeof schema !== 'object' || schema === null) return [];
  const properties = isObject(schema) && isObject(schema.properties) ? schema.properties : {};
  return [
    ...Object.keys(properties).filter((it) => isSecret(properties[it])),
    ...Object.values(schema).flatMap(secretsIn),
  ];
}

function isSecret(schema: unknown): boolean {
  if (Array.isArray(schema)) return schema.some(isSecret);
  if (!isObject(schema)) return false;
  return schema.format === 'password' || [schema.items, schema.anyOf, schema.oneOf, schema.allOf].some(isSecret);
}

/** It works on the text, so that numbers stay as they were typed. */
function withoutSecrets(json: string, secrets: Set<string>): string {
  const spellings = new Set([...secrets].map((it) => JSON.stringify(it)));
  let depth = 0;
  let secretDepth = Infinity;
  return replaceTokens(json, (token, start, end) => {
    if (token === 'open') depth++;
    if (token === 'close') depth--;
    if (depth < secretDepth || (token === 'comma' && depth === secretDepth)) secretDepth = Infinity;
    if (token !== 'string' && token !== 'number') return undefined;
    if (depth >= secretDepth) return '"REDACTED"';
    if (spellings.has(json.slice(start, end)) && json.slice(end).trimStart().startsWith(':')) secretDepth = depth;
    return undefined;
  });
}
