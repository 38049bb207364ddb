import { isBuiltin } from 'node:module';
import type { Path } from '../../base/json.js';
import { listOf, suggest } from '../../base/words.js';
import type { Auth } from '../../catalog/config.js';
import type { MethodCheck, MethodContext } from '../check-context.js';
import type { SdkArgument, SdkConfig } from './config.js';

const PACKAGE = /^((?:@[\w-][\w.-]*\/)?[\w-][\w.-]*)(?:\/[\w-][\w.-]*)*$/;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
/** These lead out of a package and into the language itself. */
const FORBIDDEN = /^(constructor|prototype|__\w+__)$/;

const CREDENTIALS: Record<Auth['type'], string[]> = {
  bearer: ['token'],
  oauth2: ['token'],
  connection: ['token'],
  caller: ['token'],
  basic: ['username', 'password'],
  apiKey: ['key'],
};

export const check: MethodCheck<SdkConfig> = (config, context) => {
  checkPackage(config.packageName, context);
  checkPaths(config, context);
  checkArguments(config, context);
};

function checkPackage(specifier: string, { templates: { report }, connections }: MethodContext): void {
  const name = PACKAGE.exec(specifier)?.[1];
  const listed = connections.sdk?.packages.map((it) => it.name) ?? [];
  if (name === undefined || isBuiltin(specifier))
    report(
      ['packageName'],
      `${JSON.stringify(specifier)} is not the name of an npm package.`,
      "Name an installed package. A file or one of Node's own modules needs a handler.",
    );
  else if (!listed.includes(name) && !listed.includes(specifier))
    report(
      ['packageName'],
      `The package ${name} is not listed.`,
      `${suggest(name, listed)} Packages are listed under sdk.packages in toolc.yaml.`,
    );
}

function checkPaths({ imports, construct, call }: SdkConfig, { templates: { report } }: MethodContext): void {
  function checkPath(path: string, at: Path): void {
    const bad = path.split('.').find((key) => !IDENTIFIER.test(key) || FORBIDDEN.test(key));
    if (bad !== undefined)
      report(
        at,
        `A path cannot hold ${JSON.stringify(bad)}.`,
        'Write names with dots between them, such as orders.list. Constructors and prototypes are out of reach.',
      );
  }

  checkPath(call.methodPath, ['call', 'methodPath']);
  if (construct) checkPath(construct.className, ['construct', 'className']);
  if (!imports?.length) return;

  const [root = ''] = (construct?.className ?? call.methodPath).split('.');
  const names = imports.map((it) => it.name);
  const used = names.indexOf(root);
  if (used === -1)
    report(
      construct ? ['construct', 'className'] : ['call', 'methodPath'],
      `${root} is not imported.`,
      `${suggest(root, names)} The path starts with a name from "imports".`,
    );
  else
    for (const [index, name] of names.entries())
      if (index !== used)
        report(['imports', index], `Nothing uses the import ${name}, so it would be ignored.`, 'Remove it.');
}

function checkArguments({ construct, call }: SdkConfig, { templates, api }: MethodContext): void {
  const { report, names } = templates;
  const credentials = api?.auth ? CREDENTIALS[api.auth.type] : [];
  let usesCredential = false;

  function visit(argument: SdkArgument, at: Path): void {
    if (argument.type === 'object') {
      for (const [key, member] of Object.entries(argument.properties)) visit(member, [...at, 'properties', key]);
    } else if (argument.type === 'array') {
      for (const [index, item] of argument.items.entries()) visit(item, [...at, 'items', index]);
    } else if (argument.type === 'parameter') {
      templates.used.add(argument.key);
      if (!names.includes(argument.key))
        report(
          [...at, 'key'],
          `${JSON.stringify(argument.key)} names no argument of this tool.`,
          `${suggest(argument.key, names)} Arguments are declared under "input".`,
        );
    } else if (argument.type === 'credential') {
      usesCredential = true;
      if (!credentials.includes(argument.key))
        report(
          [...at, 'key'],
          `There is no credential ${JSON.stringify(argument.key)}.`,
          credentials.length > 0 ? `The API has ${listOf(credentials, 'and')}.` : 'Add an "api" that has "auth".',
        );
    }
  }

  for (const [index, argument] of (construct?.args ?? []).entries()) visit(argument, ['construct', 'args', index]);
  for (const [index, argument] of (call.args ?? []).entries()) visit(argument, ['call', 'args', index]);
  if (api && !usesCredential)
    report([], 'No argument is a credential, so "api" would be ignored.', 'Pass a credential, or remove "api".');
  if (templates.unused.length > 0)
    report(
      [],
      `Nothing uses the argument ${listOf(templates.unused, 'or')}, so it would be ignored.`,
      'Pass it as { type: parameter, key }, or remove it from the input.',
    );
}
