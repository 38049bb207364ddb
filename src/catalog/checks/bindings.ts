import { getOwn, isObject } from '../../base/json.js';
import { suggest } from '../../base/words.js';
import { certainParts, declarationsOf, declaredKeys, possibleParts } from '../../schema/applies.js';
import { Defaults, defaultOf } from '../../schema/defaults.js';
import { showProblems } from '../../schema/problems.js';
import { inlineRoot, resolver, standalone, withUsedDefinitions } from '../../schema/references.js';
import { allOf, isSchemaObject, type Schema, type SchemaObject, typesOf } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import { claimOf } from '../claims.js';
import type { BindSource } from '../config.js';
import { type Place, within } from '../diagnostics.js';
import { argumentNames, PROJECT_FILE, type Tool } from '../model.js';
import type { ToolContext } from './context.js';
import type { Narrowing } from './narrowed-input.js';

export interface Binding {
  from: BindSource;
  /** Where it is written: in the tool, or under its API. */
  place: Place;
}

/** An API's bindings hold for each of its tools that has such an argument, unless the tool has its own. */
export function bindingsOf(
  { api = '', bind = {} }: { api?: string; bind?: Record<string, BindSource> },
  input: SchemaObject,
  tool: Place,
  { settings, schemas, isTenantDefined }: ToolContext,
): Map<string, Binding> {
  const ofApi = Object.entries(getOwn(settings?.apis, api)?.bind ?? {});
  const names = ofApi.length > 0 ? argumentNames({ input }, schemas.shared) : [];
  const placed = (entries: [string, BindSource][], owner: Place) =>
    entries.map(([name, from]) => [name, { from, place: within(owner, 'bind', name) }] as const);
  const apiPlace = isTenantDefined ? tool : { file: PROJECT_FILE, path: ['apis', api] };
  return new Map([
    ...placed(
      ofApi.filter(([name]) => names.includes(name)),
      apiPlace,
    ),
    ...placed(Object.entries(bind), tool),
  ]);
}

/**
 * Checks each binding against its argument. An argument that is `withheld` is one that every call leaves out, so if it
 * has a default, the server fills that in as it would a fixed value, unless that could spoil a call.
 */
export function compileBindings(
  bindings: Map<string, Binding>,
  withheld: string[],
  root: SchemaObject,
  bundled: SchemaObject,
  { findings, schemas, isTenantDefined }: ToolContext,
): Pick<Tool, 'bind'> & Pick<Narrowing, 'bound'> {
  const resolve = resolver(bundled, schemas.shared);
  const always = certainParts(root, resolve);
  const parts = possibleParts(root, resolve);
  const problemsOf = (schema: Schema, value: unknown) => schemas.problems({ allOf: [schema] }, bundled, value);

  function schemaOf(name: string): SchemaObject {
    const certain = declarationsOf(always, name);
    const schema = certain.length > 0 ? allOf(certain) : { anyOf: declarationsOf(parts, name) };
    const object = isSchemaObject(schema) ? inlineRoot(schema, resolve)[0] : schema ? {} : { not: {} };
    return standalone(withUsedDefinitions(object, bundled), schemas.shared);
  }

  /** The defaults inside a value are filled in, as they are in one that a caller sends. */
  function fixed(written: unknown, schema: SchemaObject) {
    const value = structuredClone(written);
    return { from: { value: new Defaults(new Validator(schema)).fill(value) }, schema };
  }

  const bind = new Map<string, { from: BindSource; schema: SchemaObject }>();
  const bound: Narrowing['bound'] = new Map();
  for (const [name, { from, place }] of bindings) {
    const refuse = (reason: string, hint: string, at = place) =>
      findings.report('invalid-bind', at, name, reason, hint);
    if (declarationsOf(parts, name).length === 0) {
      refuse('is not a property of the input', suggest(name, declaredKeys(parts)));
      continue;
    }
    const schema = schemaOf(name);
    if (isObject(from) && 'value' in from) {
      const toolFile = schemas.placeOf(bundled)?.file;
      const whose = toolFile === place.file ? 'its schema' : `its schema in ${toolFile}`;
      for (const problem of schemas.problems(schema, schema, from.value)) {
        const hint = 'Change the value. Quote one that is meant as text.';
        refuse(`breaks ${whose}: ${showProblems([problem], 'it')}`, hint, within(place, 'value', ...problem.path));
      }
      const binding = fixed(from.value, schema);
      bind.set(name, binding);
      bound.set(name, (it) => problemsOf(it, binding.from.value).length === 0);
      continue;
    }
    const isClaim = claimOf(from) !== undefined;
    if (isClaim && isTenantDefined)
      refuse("would hold a caller's claim, which no stored tool is given", 'Only tools of the project can bind one.');
    if (!isClaim && typesOf(schema)?.some((type) => ['string', 'integer', 'number'].includes(type)) === false)
      refuse('cannot hold text', 'Declare it as a string or an integer, or bind it to { value: ... }.');
    const conditional = declarationsOf(
      parts.filter((part) => !always.includes(part)),
      name,
    ).filter(isSchemaObject);
    bind.set(name, { from, schema });
    bound.set(name, (it) => {
      if (isSchemaObject(it) && conditional.includes(it))
        refuse(
          'is judged by a condition or an alternative, and its value is not known before a call',
          'Bind it to { value: ... }, or take it out of the condition.',
        );
      return it !== false;
    });
  }

  let defaults: Defaults | undefined;
  for (const name of withheld) {
    const property = declarationsOf(always, name).find((it) => defaultOf(it, resolve));
    if (!property) continue;
    defaults ??= new Defaults(new Validator({ ...root, $defs: bundled.$defs }, { shared: schemas.shared }));
    if (!defaults.uncertain.has(property)) bind.set(name, fixed(defaultOf(property, resolve)?.default, schemaOf(name)));
  }
  return { bind: bind.size > 0 ? Object.fromEntries(bind) : undefined, bound };
}
