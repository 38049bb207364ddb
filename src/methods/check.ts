import { EACH, stepsOf } from '../base/data-path.js';
import { getOwn, valueAt } from '../base/json.js';
import { listOf, show, suggest } from '../base/words.js';
import { namesSetBy } from '../catalog/api.js';
import type { ToolContext } from '../catalog/checks/context.js';
import { type Api, METHODS, type MethodConfigs, type MethodName } from '../catalog/config.js';
import { type Findings, type Place, within } from '../catalog/diagnostics.js';
import { argumentNames, type Tool } from '../catalog/model.js';
import { defaultOf } from '../schema/defaults.js';
import { isSchemaObject, resolver, typesOf } from '../schema/schema.js';
import type { MethodCheck } from './check-context.js';
import { checkCode } from './code/check.js';
import { checkGraphql } from './graphql/check.js';
import { checkGrpc } from './grpc/check.js';
import { checkHttp } from './http/check.js';
import { checkLlm } from './llm/check.js';
import { checkSdk } from './sdk/check.js';
import { checkSoap } from './soap/check.js';
import { type Complain, Templates } from './templates.js';

const CHECKS: { [Name in MethodName]: MethodCheck<MethodConfigs[Name]> } = {
  http: checkHttp,
  code: checkCode,
  graphql: checkGraphql,
  soap: checkSoap,
  grpc: checkGrpc,
  llm: checkLlm,
  sdk: checkSdk,
};

const isAddress = (text: string): boolean => /^https?:\/\/[^/?#@{}]+([/?]|$)/i.test(text) && URL.canParse(text);

/** Checks a tool's execution method against its arguments and the project's connections. */
export function checkMethod(
  tool: Partial<Tool> & Pick<Tool, 'input'>,
  place: Place,
  { findings, schemas, settings, isTenantDefined }: ToolContext,
): void {
  const [name, second] = METHODS.filter((it) => tool[it] !== undefined);
  if (second)
    findings.report(
      'invalid-method',
      within(place, second),
      `A tool has one execution method, and this has ${name} and ${second}.`,
      'Remove one.',
    );
  if (name) checkDataPath(tool, name, place, findings);
  if (!name || !settings) return;
  const api = tool.api === undefined ? undefined : getOwn(settings.apis, tool.api);
  if (tool.api !== undefined && !api) {
    const hint = `${suggest(tool.api, Object.keys(settings.apis ?? {}))} APIs are declared under "apis" in toolc.yaml.`;
    findings.report('invalid-method', within(place, 'api'), `There is no API ${JSON.stringify(tool.api)}.`, hint);
    return;
  }

  const complain: Complain = (path, message, hint) =>
    findings.report('invalid-method', within(place, name, ...path), message, hint);
  if (api) checkOverridden(tool[name], api, complain);
  const templates = new Templates(argumentNames(tool, schemas.shared), complain, !isTenantDefined);
  const resolve = resolver(tool.input, schemas.shared);
  const defaulted = Object.entries(tool.input.properties ?? {}).filter(([, property]) => defaultOf(property, resolve));
  (CHECKS[name] as MethodCheck<unknown>)(tool[name], {
    templates,
    connections: settings,
    api,
    toolClass: tool.class,
    alwaysGiven: new Set([
      ...(tool.input.required ?? []),
      ...Object.keys(tool.bind ?? {}),
      ...defaulted.map(([key]) => key),
    ]),
    mustUse() {
      const { unused } = templates;
      if (unused.length > 0)
        complain(
          [],
          `Nothing uses the argument ${listOf(unused, 'or')}, so it would be ignored.`,
          'Put it in a template, or remove it from the input.',
        );
    },
    needsEndpoint(endpoint) {
      if (typeof endpoint === 'object') templates.fromEnvironment(['endpoint']);
      const isWhole = typeof endpoint === 'object' || /^https?:/i.test(endpoint ?? '');
      if (api && isWhole)
        complain(
          ['endpoint'],
          "The endpoint is a whole URL, so the API's address and credentials would not apply.",
          'Remove the endpoint, or "api".',
        );
      else if (!api && !isWhole)
        complain(['endpoint'], 'There is no address to send to.', 'Give "endpoint" a whole URL, or add "api".');
      else if (isWhole && typeof endpoint === 'string' && !isAddress(endpoint))
        complain(
          ['endpoint'],
          'The endpoint must be a fixed URL, without a placeholder or a password.',
          'Write it like https://example.com/service.',
        );
    },
  });
}

/** What an API adds to every request goes in place of a tool's own of the same name. */
function checkOverridden(config: unknown, api: Api, complain: Complain): void {
  const set = namesSetBy(api);
  for (const [section, kind, names] of [
    ['headers', 'header', set.header],
    ['queryParams', 'query parameter', set.query],
    ['cookies', 'cookie', set.cookie],
  ] as const) {
    for (const name of Object.keys(valueAt(config, [section]) ?? {})) {
      if (names.includes(kind === 'header' ? name.toLowerCase() : name))
        complain(
          [section, name],
          `The API sets the ${kind} ${name}, so this one would be ignored.`,
          'Remove one of them.',
        );
    }
  }
}

function checkDataPath(tool: Partial<Tool>, method: MethodName, place: Place, findings: Findings): void {
  const path = [...(tool.responseMapping ? [] : [method]), 'responseMapping', 'dataPath'];
  const dataPath = valueAt(tool, path);
  if (typeof dataPath !== 'string') return;
  const refuse = (message: string, hint: string) =>
    findings.report('invalid-method', within(place, ...path), message, hint);
  const steps = stepsOf(dataPath);
  const [first] = steps ?? [];
  const output = tool.http?.responseHeaders ? tool.output?.properties?.body : tool.output;
  if (!steps)
    refuse(
      `${show(dataPath)} is not a path: it may hold keys, indexes and [*], but no filter, slice or "..".`,
      `Write it like data.items[0].name, data[*].id or links['odata.next'].`,
    );
  else if (steps.includes(EACH) && isSchemaObject(output) && typesOf(output)?.includes('array') === false)
    refuse('A path with [*] gives a list, and the output is not one.', 'Give "output" the type array.');
  else if (tool.graphql && first && !tool.graphql.query.split(/\W+/).includes(String(first)))
    refuse(
      'The path starts with a field that the query does not select.',
      'Start it inside "data", at a field of the query.',
    );
}
