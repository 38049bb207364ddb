import { EACH, stepsOf } from '../base/data-path.js';
import { getOwn, isObject, type JsonObject, valueAt } from '../base/json.js';
import { listOf, show, suggest } from '../base/words.js';
import { namesSetBy } from '../catalog/api.js';
import type { MethodChecks, SettingsChecks } from '../catalog/checks/context.js';
import type { Api, MethodName } from '../catalog/config.js';
import { type Findings, type Place, within } from '../catalog/diagnostics.js';
import { argumentNames, type Tool } from '../catalog/model.js';
import { type ReportProblem, Templates } from '../catalog/templates.js';
import { defaultOf } from '../schema/defaults.js';
import { resolver } from '../schema/references.js';
import { isSchemaObject, typesOf } from '../schema/schema.js';
import { Validator } from '../schema/validator.js';
import type { CheckModule } from './check-context.js';
import { FORMATS } from './format.js';
import type { AnyMethod } from './method.js';
import { METHODS, methodOf, schemasIn } from './registry.js';

const TOOL_FORMAT = new Validator(FORMATS.tool);

type CheckModules = ReadonlyMap<MethodName, CheckModule<unknown>>;

export const SETTINGS_CHECKS: SettingsChecks = {
  format: new Validator(FORMATS.project),
  compile: (project) =>
    Object.fromEntries(
      METHODS.flatMap(({ name, settings }) =>
        settings && project[name] ? [[name, settings.compile(project[name])]] : [],
      ),
    ),
};

/** The checks for these definitions, or else for any. A method's check, and its library, is loaded only if it is needed. */
export async function loadChecks(definitions?: unknown[]): Promise<MethodChecks> {
  const used = METHODS.filter(({ name }) => definitions?.some((it) => valueAt(it, [name]) !== undefined) ?? true);
  const modules = new Map(await Promise.all(used.map(async ({ name, check }) => [name, await check()] as const)));
  return {
    format: TOOL_FORMAT,
    names: METHODS.map(({ name }) => name),
    check: (...args) => checkMethod(modules, ...args),
    compile: compileMethod,
    whenPicked(tool, whole) {
      const { name } = methodOf(tool) as AnyMethod;
      const config = tool.responseMapping ? undefined : modules.get(name)?.whenPicked?.(tool[name], whole);
      return config ? { ...tool, [name]: config } : tool;
    },
  };
}

/** `responseMapping` may be written inside the method or beside it, and is kept beside it. */
function compileMethod(
  ...[tool, place, { schemas, findings }]: Parameters<MethodChecks['compile']>
): Partial<Tool> | undefined {
  const name = methodOf(tool)?.name;
  if (!name) return undefined;
  const written: unknown = tool[name];
  if (!isObject(written)) return { api: tool.api, [name]: written, responseMapping: tool.responseMapping };
  const { responseMapping = tool.responseMapping, ...config } = written as JsonObject & Pick<Tool, 'responseMapping'>;
  if (written.responseMapping && tool.responseMapping)
    findings.report(
      'invalid-method',
      within(place, 'responseMapping'),
      'responseMapping is given twice.',
      'Remove one.',
    );
  for (const [key, schema] of schemasIn(tool)) config[key] = schemas.check(schema, within(place, name, key));
  return { api: tool.api, [name]: config, responseMapping };
}

const isAddress = (text: string): boolean => /^https?:\/\/[^/?#@{}]+([/?]|$)/i.test(text) && URL.canParse(text);

function checkMethod(
  modules: CheckModules,
  ...[tool, place, { findings, schemas, settings, isTenantDefined }]: Parameters<MethodChecks['check']>
): void {
  const [method, second] = METHODS.filter(({ name }) => tool[name] !== undefined);
  if (!method) return;
  const { name } = method;
  const module = modules.get(name) as CheckModule<unknown>;
  if (second)
    findings.report(
      'invalid-method',
      within(place, second.name),
      `A tool has one execution method, and this has ${name} and ${second.name}.`,
      'Remove one.',
    );
  checkDataPath(tool, name, module, place, findings);
  if (!settings) return;
  const api = tool.api === undefined ? undefined : getOwn(settings.apis, tool.api);
  if (tool.api !== undefined && !api) {
    const hint = `${suggest(tool.api, Object.keys(settings.apis ?? {}))} APIs are declared under "apis" in toolc.yaml.`;
    findings.report('invalid-method', within(place, 'api'), `There is no API ${JSON.stringify(tool.api)}.`, hint);
    return;
  }

  if (api?.command && name !== 'mcp') {
    const message = `The API ${tool.api} is a command, which only an mcp tool can use.`;
    findings.report('invalid-method', within(place, 'api'), message, 'Name an API that has a "baseUrl".');
    return;
  }

  const report: ReportProblem = (path, message, hint) =>
    findings.report('invalid-method', within(place, name, ...path), message, hint);
  if (api) checkOverridden(method, tool[name], api, report);
  const templates = new Templates(argumentNames(tool, schemas.shared), report, !isTenantDefined);
  const resolve = resolver(tool.input, schemas.shared);
  const defaulted = Object.entries(tool.input.properties ?? {}).filter(([, property]) => defaultOf(property, resolve));
  module.check(tool[name], {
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
        report(
          [],
          `Nothing uses the argument ${listOf(unused, 'or')}, so it would be ignored.`,
          'Put it in a template, or remove it from the input.',
        );
    },
    needsEndpoint(endpoint) {
      if (typeof endpoint === 'object') templates.fromEnvironment(['endpoint']);
      const isWhole = typeof endpoint === 'object' || /^https?:/i.test(endpoint ?? '');
      if (api && isWhole)
        report(
          ['endpoint'],
          "The endpoint is a whole URL, so the API's address and credentials would not apply.",
          'Remove the endpoint, or "api".',
        );
      else if (!api && !isWhole)
        report(['endpoint'], 'There is no address to send to.', 'Give "endpoint" a whole URL, or add "api".');
      else if (isWhole && typeof endpoint === 'string' && !isAddress(endpoint))
        report(
          ['endpoint'],
          'The endpoint must be a fixed URL, without a placeholder or a password.',
          'Write it like https://example.com/service.',
        );
    },
  });
}

/** What an API adds to every request goes in place of a tool's own of the same name. */
function checkOverridden({ parameters }: AnyMethod, config: unknown, api: Api, report: ReportProblem): void {
  const set = namesSetBy(api);
  for (const [section, kind, names] of [
    [parameters.header, 'header', set.header],
    [parameters.query, 'query parameter', set.query],
    [parameters.cookie, 'cookie', set.cookie],
  ] as const) {
    if (!section) continue;
    for (const name of Object.keys(valueAt(config, [section]) ?? {})) {
      if (names.includes(kind === 'header' ? name.toLowerCase() : name))
        report(
          [section, name],
          `The API sets the ${kind} ${name}, so this one would be ignored.`,
          'Remove one of them.',
        );
    }
  }
}

function checkDataPath(
  tool: Partial<Tool>,
  method: MethodName,
  module: CheckModule<unknown>,
  place: Place,
  findings: Findings,
): void {
  const path = [...(tool.responseMapping ? [] : [method]), 'responseMapping', 'dataPath'];
  const dataPath = valueAt(tool, path);
  if (typeof dataPath !== 'string') return;
  const refuse = (message: string, hint: string) =>
    findings.report('invalid-method', within(place, ...path), message, hint);
  const steps = stepsOf(dataPath);
  const [first] = steps ?? [];
  const output = module.bodyOf ? module.bodyOf(tool[method], tool.output) : tool.output;
  const refusal = first ? module.refuseDataPath?.(tool[method], String(first)) : undefined;
  if (!steps)
    refuse(
      `${show(dataPath)} is not a path: it may hold keys, indexes and [*], but no filter, slice or "..".`,
      `Write it like data.items[0].name, data[*].id or links['odata.next'].`,
    );
  else if (steps.includes(EACH) && isSchemaObject(output) && typesOf(output)?.includes('array') === false)
    refuse('A path with [*] gives a list, and the output is not one.', 'Give "output" the type array.');
  else if (refusal) refuse(...refusal);
}
