import { nearest, show, suggest } from '../../base/words.js';
import { certainParts, declaredKeys, schemasOfKey } from '../../schema/applies.js';
import { type Resolve, resolver } from '../../schema/references.js';
import { hasOtherKeysRule, isSchemaObject, type Schema, type SchemaObject, typesOf } from '../../schema/schema.js';
import { type Findings, type Place, within } from '../diagnostics.js';
import type { Tool } from '../model.js';
import { keysOfPath, partsAt, pathOfKeys, selectionOf } from '../pick.js';
import type { ToolContext } from './context.js';
import { pickedSchema, unionsOf } from './picked-schema.js';

/** How other tools write a step into a list. */
const LIST_STEP = /\[(\*|\d*)\]|^[*$]$/;

/** Holds `pick` to the output, and gives its paths as the catalog spells them, with the schema of what they leave. */
export function compilePick(
  paths: string[],
  output: SchemaObject | undefined,
  tool: Place,
  context: ToolContext,
): (Pick<Tool, 'output'> & { pick: string[] }) | undefined {
  const pick = checkPaths(paths, output, within(tool, 'pick'), context);
  const resolve = resolver(output ?? {}, context.schemas.shared);
  return pick && { pick, output: output && pickedSchema(output, selectionOf(pick), resolve) };
}

/** Gives paths into the output as the catalog spells them, if all are sound. */
export function checkPaths(
  paths: string[],
  output: SchemaObject | undefined,
  place: Place,
  { findings, schemas }: ToolContext,
): string[] | undefined {
  const before = findings.errors;
  const resolve = resolver(output ?? {}, schemas.shared);
  const spelled = paths.map((path, index) =>
    pathOfKeys(checkPath(path, output ?? true, resolve, within(place, index), findings)),
  );
  return findings.errors > before ? undefined : spelled;
}

/** Gives the path's keys. A declared key may have dots in it, such as `@odata.nextLink`, and needs no backslashes. */
function checkPath(path: string, output: Schema, resolve: Resolve, place: Place, findings: Findings): string[] {
  const rest = keysOfPath(path);
  const keys: string[] = [];
  let schemas = [output];
  while (rest.length > 0) {
    const parts = partsAt(schemas, resolve);
    const known = declaredKeys(parts);
    const steps = rest.findIndex((_, last) => known.includes(rest.slice(0, last + 1).join('.'))) + 1;
    const key = rest.splice(0, steps || 1).join('.');
    const holder = keys.length > 0 ? show(pathOfKeys(keys)) : 'the output';
    const isFree = schemas.some(freedomReader(resolve));
    schemas = parts
      .flatMap((part) => [...schemasOfKey(part, key), part.unevaluatedProperties ?? false])
      .filter(Boolean);
    if (isFree) schemas.push(true);

    const isIndex = /^\d+$/.test(key) && parts.some((part) => part.items ?? part.prefixItems);
    if (steps === 0 && (key === '' || isIndex || LIST_STEP.test(key))) {
      const hint = 'Write keys with dots between them. A path goes through lists by itself, as in data.id.';
      findings.report('invalid-pick', place, path, `${show(key)} is not a key`, hint);
      break;
    }
    if (schemas.length === 0) {
      const hint = known.length > 0 ? suggest(key, known) : 'It holds no keys: end the path there.';
      findings.report('invalid-pick', place, path, `${holder} has no ${show(key)}`, hint);
      break;
    }
    const meant = steps === 0 && nearest(key, known);
    if (meant) findings.report('undeclared-pick', place, key, holder, meant);
    keys.push(key);
  }
  return keys;
}

/** Makes the test of whether a schema allows an object, alone or in lists, of whose keys it says nothing. */
function freedomReader(resolve: Resolve): (schema: Schema) => boolean {
  const known = new Map<Schema, boolean>();
  function isFree(schema: Schema): boolean {
    if (!isSchemaObject(schema)) return schema;
    if (!known.has(schema)) {
      // For a list that holds itself.
      known.set(schema, false);
      known.set(schema, certainParts(schema, resolve).every(isFreeItself));
    }
    return known.get(schema) as boolean;
  }
  function isFreeItself(part: SchemaObject): boolean {
    const listsKeys = declaredKeys([part]).length > 0 || hasOtherKeysRule(part) || 'const' in part || part.enum;
    const types = typesOf(part) ?? [part.items === undefined ? 'object' : 'array'];
    const allowsAny =
      (types.includes('object') && !listsKeys) || (types.includes('array') && isFree(part.items ?? true));
    return allowsAny && unionsOf(part).every((branches) => branches.some(isFree));
  }
  return isFree;
}
