import { isSettableHeader } from '../../base/headers.js';
import { getOwn, isObject, type JsonObject, mapValues, valueAt } from '../../base/json.js';
import { parseDuration } from '../../base/words.js';
import type { SchemaObject } from '../../schema/schema.js';
import { walkSchema } from '../../schema/walk.js';
import { actsAsCaller, namesSetBy } from '../api.js';
import type { Api } from '../config.js';
import { type Findings, type Place, within } from '../diagnostics.js';
import { failureTest } from '../fails-when.js';
import type { Scope, Settings } from '../model.js';
import { BUILT_IN_SCOPES, CONNECTION_SCOPES, matchScopes } from '../scopes.js';
import { checkCommand } from './command.js';
import type { SettingsChecks } from './context.js';
import { SchemaChecker } from './schemas.js';
import { checkShape } from './shape.js';

interface ProjectDefinition
  extends Pick<
    Settings,
    | 'oauth'
    | 'mode'
    | 'instructions'
    | 'maxResultChars'
    | 'console'
    | 'build'
    | 'budget'
    | 'breaking'
    | 'providers'
    | 'egress'
  > {
  name: string;
  apis: Record<string, ApiDefinition>;
  databases: Settings['databases'];
  presets: Record<string, { title?: string; scopes: string[] }>;
  roles: Record<string, string[]>;
  exports: string[];
  mcp: Partial<Settings['mcp']>;
  audit: { retention?: string; arguments?: boolean };
}

const DEFAULT_EXPORTS = ['ayinbox', 'openai', 'openai-strict', 'mcp'];

/** Checks what `toolc.yaml` holds. The settings are usable even with errors, so that tools can be checked too. */
export function checkProject(written: unknown, place: Place, findings: Findings, methods: SettingsChecks): Settings {
  const project: Partial<ProjectDefinition> = checkShape(methods.format, written, place, findings);
  // Names are taken even from a malformed section: one bad entry must not make every tool's scope undeclared.
  const section = (key: string) => [valueAt(written, [key])].find(isObject) ?? {};
  const isConnectedAsOne = Object.values(section('apis')).some((it) => valueAt(it, ['auth', 'per']) === 'organization');
  const builtIn = { ...BUILT_IN_SCOPES, ...(isConnectedAsOne && CONNECTION_SCOPES) };
  const scopes = { ...mapValues(section('scopes'), toScope), ...builtIn };
  for (const name of Object.keys(section('scopes'))) {
    if (getOwn(builtIn, name))
      findings.report('reserved-name', within(place, 'scopes', name), name, 'it is a built-in scope');
  }

  function expand(patterns: string[], at: Place): string[] {
    const matched = patterns.flatMap((pattern, index) => {
      const matches = matchScopes(pattern, scopes);
      if (matches.length > 0) return matches;
      if (pattern.includes('*')) findings.report('empty-pattern', within(at, index), pattern);
      else findings.report('unknown-scope', within(at, index), pattern, Object.keys(scopes));
      return [];
    });
    return [...new Set(matched)];
  }

  for (const [index, scope] of (project.oauth?.allowPrivileged ?? []).entries()) {
    if (!getOwn(scopes, scope))
      findings.report('unknown-scope', within(place, 'oauth', 'allowPrivileged', index), scope, Object.keys(scopes));
  }

  return {
    name: project.name ?? '',
    scopes,
    presets: mapValues(project.presets ?? {}, (preset, id) => ({
      title: preset.title ?? id,
      scopes: expand(preset.scopes, within(place, 'presets', id, 'scopes')),
    })),
    roles: mapValues(project.roles ?? {}, (patterns, id) => expand(patterns, within(place, 'roles', id))),
    toolsets: mapValues(section('toolsets'), String),
    exports: project.exports ?? DEFAULT_EXPORTS,
    mcp: { structuredContent: false, ...project.mcp },
    apis: project.apis ? checkApis(project.apis, within(place, 'apis'), findings) : namesOnly(section('apis')),
    providers: project.providers ?? namesOnly(section('providers')),
    databases: databasesOf(project.databases ?? mapValues(section('databases'), () => ({ url: '' }))),
    egress: project.egress,
    ...methods.compile(project),
    oauth: project.oauth,
    console: project.console,
    build: project.build,
    mode: project.mode,
    instructions: project.instructions?.trim() || undefined,
    maxResultChars: project.maxResultChars,
    budget: project.budget,
    breaking: project.breaking,
    audit: {
      retentionMs: parseDuration(project.audit?.retention ?? '90d') as number,
      arguments: project.audit?.arguments ?? false,
    },
  };
}

/** Without what they were imported from. */
function databasesOf(written: NonNullable<Settings['databases']>): Settings['databases'] {
  return Object.keys(written).length > 0 ? mapValues(written, ({ url }) => ({ url })) : undefined;
}

/** An API as `toolc.yaml` has it. */
type ApiDefinition = Api & { imports?: unknown };

/** What an API was imported from concerns `toolc import` alone. An entry with nothing else connects to nothing. */
function checkApis(written: Record<string, ApiDefinition>, place: Place, findings: Findings): Settings['apis'] {
  const apis = Object.entries(written)
    .filter(([, api]) => api.baseUrl !== undefined || api.command !== undefined)
    .map(([name, { imports, ...api }]) => [name, checkApi(api, within(place, name), findings)]);
  return apis.length > 0 ? Object.fromEntries(apis) : undefined;
}

function checkApi(api: Api, place: Place, findings: Findings): Api {
  checkCommand(api, place, findings);
  if (api.shared && actsAsCaller(api)) {
    const message = `An API of type ${api.auth?.type} cannot be shared: a stored tool's code could read its callers' tokens.`;
    findings.report('invalid-value', within(place, 'shared'), message, 'Remove "shared".');
  }
  const header = api.idempotencyHeader?.toLowerCase();
  if (
    header &&
    (namesSetBy(api).header.includes(header) || !isSettableHeader(header) || /^(accept|content-type)$/.test(header))
  ) {
    const hint = "Name the header in which the service's manual asks for an idempotency key.";
    findings.report('invalid-value', within(place, 'idempotencyHeader'), `${header} has another use already.`, hint);
  }
  if (!api.failsWhen) return api;
  return { ...api, failsWhen: checkFailsWhen(api.failsWhen, within(place, 'failsWhen'), findings) };
}

/** It refers to no file, so that it holds for stored tools too, which are given none of the project's schemas. */
function checkFailsWhen(written: SchemaObject, place: Place, findings: Findings): SchemaObject | undefined {
  const before = findings.errors;
  const schema = new SchemaChecker(findings).check(written, place);
  if (!schema || findings.errors > before) return undefined;
  // A schema may mean to say that a reply fails by lacking something.
  let speaksOfAbsence = false;
  walkSchema(schema, (node) => {
    speaksOfAbsence ||= ['not', 'else', 'maxProperties'].some((keyword) => keyword in node);
  });
  if (!speaksOfAbsence && failureTest(schema)({})) {
    const hint = 'List the field that marks a failure under "required", or say with "not" what a success has.';
    findings.report('invalid-value', place, 'Any reply that lacks these fields would count as a refusal.', hint);
  }
  return schema;
}

/** For a section with a mistake in it, so that the tools which name its entries are not blamed too. */
function namesOnly(section: JsonObject): Record<string, { baseUrl: string; model: string }> | undefined {
  return Object.keys(section).length > 0 ? mapValues(section, () => ({ baseUrl: '', model: 'unknown' })) : undefined;
}

function toScope(written: unknown): Scope {
  if (!isObject(written)) return { description: String(written) };
  return { description: String(written.description), ...(written.privileged === true && { privileged: true }) };
}
