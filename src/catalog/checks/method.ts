import { defaultOf } from '../defaults.js';
import { type Place, within } from '../diagnostics.js';
import { getOwn, valueAt } from '../json.js';
import type { MethodCheck } from '../methods/check.js';
import { checkCode } from '../methods/code.js';
import { type Api, METHODS, type MethodConfigs, type MethodName } from '../methods/config.js';
import { checkGraphql } from '../methods/graphql.js';
import { checkGrpc } from '../methods/grpc.js';
import { checkHttp } from '../methods/http.js';
import { checkLlm } from '../methods/llm.js';
import { checkSdk } from '../methods/sdk.js';
import { checkSoap } from '../methods/soap.js';
import { type Complain, Templates } from '../methods/templates.js';
import { argumentNames, type Tool } from '../model.js';
import { resolver } from '../schema.js';
import { listOf, suggest } from '../words.js';
import type { ToolContext } from './context.js';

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
  { findings, schemas, settings, isTenants }: ToolContext,
): void {
  const [name, second] = METHODS.filter((it) => tool[it] !== undefined);
  if (second)
    findings.report(
      'invalid-method',
      within(place, second),
      `A tool has one execution method, and this has ${name} and ${second}.`,
      'Remove one.',
    );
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
  const templates = new Templates(argumentNames(tool, schemas.shared), complain, !isTenants);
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

/** An API's headers and key are added to every request, in place of a tool's own of the same name. */
function checkOverridden(config: unknown, { auth, headers = {} }: Api, complain: Complain): void {
  const namesIn = (key: string) => Object.keys(valueAt(config, [key]) ?? {});
  const queryKey = auth?.type === 'apiKey' && auth.in === 'query' ? auth.name : undefined;
  const ofAuth = !auth || queryKey ? [] : [auth.type === 'apiKey' ? auth.name : 'authorization'];
  const ofApi = [...Object.keys(headers), ...ofAuth].map((name) => name.toLowerCase());
  for (const name of namesIn('headers').filter((it) => ofApi.includes(it.toLowerCase())))
    complain(
      ['headers', name],
      `The API sets the header ${name}, so this one would be ignored.`,
      'Remove one of them.',
    );
  if (queryKey && namesIn('queryParams').includes(queryKey))
    complain(['queryParams', queryKey], `The API sets ${queryKey} to its key.`, 'Remove it here.');
}
