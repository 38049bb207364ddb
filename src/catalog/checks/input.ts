import { getOwn } from '../../base/json.js';
import { certainParts, declaredKeys, possibleParts } from '../../schema/applies.js';
import { inlineRoot, reachableRefs, resolver, withUsedDefinitions } from '../../schema/references.js';
import { hasOtherKeysRule, isSchemaObject, type SchemaObject, typesOf } from '../../schema/schema.js';
import { type Findings, type Place, within } from '../diagnostics.js';
import { IDEMPOTENCY_ARGUMENT, type Tool } from '../model.js';
import { type Binding, compileBindings } from './bindings.js';
import type { ToolContext } from './context.js';
import { checkMirroredHeaders } from './mirrored-headers.js';
import { narrowedInput } from './narrowed-input.js';

const TENANT = /^(org|organi[sz]ation|tenant|workspace)[_-]?id$|^tenant$/i;

/** Turns a bundled input into the one that callers see: an object, closed, with only the arguments that they may send. */
export function compileInput(
  bundled: SchemaObject,
  { bindings, offer }: { bindings: Map<string, Binding>; offer?: string[] },
  tool: Place,
  context: ToolContext,
): Pick<Tool, 'input' | 'bind' | 'withheld'> | undefined {
  const { findings, schemas } = context;
  const before = findings.errors;
  const resolve = resolver(bundled, schemas.shared);
  const [root, written] = inlineRoot(bundled, resolve);
  const parts = possibleParts(root, resolve);
  const placeOf = (part: SchemaObject) => schemas.placeOf(part === root ? written : part) as Place;

  const types = typesOf(root);
  if (types ? types.join() !== 'object' : parts.some((part) => typesOf(part)?.includes('object') === false)) {
    findings.report('input-not-object', within(tool, 'input', 'type'));
    return undefined;
  }

  const declared = declaredKeys(parts);
  const withheld = declared.filter((name) => offer?.includes(name) === false && !bindings.has(name));
  const isChosen = (name: string) => !bindings.has(name) && !withheld.includes(name);
  for (const part of parts) checkNames(part, placeOf(part), isChosen, findings);
  checkMirroredHeaders(root, findings, schemas, placeOf(root));
  for (const [index, name] of (offer ?? []).entries()) {
    const at = within(tool, 'offer', index);
    if (!declared.includes(name)) findings.report('unknown-offer', at, name, declared);
    else if (bindings.has(name)) findings.report('bound-offer', at, name, bindings.get(name)?.place.file as string);
  }

  const whole = closed(root, parts);
  const isClosed = offer !== undefined || takesOnlyDeclared(whole, parts);
  const isAbsent = (name: string) => withheld.includes(name) || (isClosed && !declared.includes(name));
  for (const part of certainParts(root, resolve)) {
    for (const { name, path, by } of requirementsOf(part)) {
      if (!isAbsent(name) || (by !== undefined && isAbsent(by))) continue;
      if (withheld.includes(name)) findings.report('unoffered-required', within(tool, 'offer'), name, by);
      else findings.report('undeclared-required', within(placeOf(part), ...path), name, declared, by);
    }
  }

  const { bind, bound } = compileBindings(bindings, withheld, root, bundled, context);
  if (findings.errors > before) return undefined;
  const isNarrowed = bindings.size > 0 || offer !== undefined;
  const needsRewriting = isNarrowed || parts.some((part) => part.required?.some(isAbsent));
  const narrowed = needsRewriting ? narrowedInput(root, { resolve, bound, isAbsent, offered: offer }) : root;
  if (findings.errors > before) return undefined;
  if (!isSchemaObject(narrowed)) {
    const missing = new Set(
      parts
        .flatMap(requirementsOf)
        .map(({ name }) => name)
        .filter(isAbsent),
    );
    findings.report('no-valid-call', within(tool, offer ? 'offer' : isNarrowed ? 'bind' : 'input'), [...missing]);
    // An earlier version of the project is compared in spite of this finding.
    return findings.errors > before ? undefined : { input: whole, bind };
  }
  if (!isNarrowed) return { input: root === bundled ? whole : withUsedDefinitions(whole, bundled) };

  const rootPlace = JSON.stringify(placeOf(root));
  const isRootAgain = (target: unknown) =>
    isSchemaObject(target) && JSON.stringify(schemas.placeOf(target)) === rootPlace;
  if ([...reachableRefs({ ...narrowed, $defs: {} }, resolve)].map(resolve).some(isRootAgain)) {
    for (const [name, { place }] of bindings) findings.report('recursive-input', place, name);
    for (const name of withheld) findings.report('recursive-input', within(tool, 'offer'), name);
    if (findings.errors > before) return undefined;
  }
  // A root whose listed arguments have all gone is as closed as it was with them.
  const listing = isClosed ? { ...narrowed, properties: narrowed.properties ?? {} } : narrowed;
  if (offer) delete listing.propertyNames;
  const unfilled = withheld.filter((name) => !getOwn(bind, name));
  return {
    input: withUsedDefinitions(closed(listing, possibleParts(listing, resolve), isClosed), bundled),
    bind,
    withheld: unfilled.length > 0 ? unfilled : undefined,
  };
}

/** `isChosen` says whether a caller sets an argument. */
function checkNames(part: SchemaObject, place: Place, isChosen: (name: string) => boolean, findings: Findings): void {
  for (const name of Object.keys(part.properties ?? {})) {
    const at = within(place, 'properties', name);
    if (name === IDEMPOTENCY_ARGUMENT) findings.report('reserved-name', at, name, 'toolc adds it to every write tool');
    if (TENANT.test(name) && isChosen(name)) findings.report('unbound-tenant', at, name);
  }
  if (part.required?.includes(IDEMPOTENCY_ARGUMENT)) {
    const hint = 'write "idempotency: required" instead';
    findings.report('reserved-name', within(place, 'required'), IDEMPOTENCY_ARGUMENT, hint);
  }
}

/** The root as an object. It refuses the keys that it does not list, unless it lists none or says what others may hold. */
function closed(
  root: SchemaObject,
  parts: SchemaObject[],
  closes = parts.some((part) => part.properties !== undefined) && !parts.some(hasOtherKeysRule),
): SchemaObject {
  const input: SchemaObject = { type: 'object', ...root };
  input.type = 'object';
  if (closes && input.additionalProperties !== false && input.unevaluatedProperties !== false) {
    const isComposed = declaredKeys(parts).some((name) => getOwn(root.properties, name) === undefined);
    input[isComposed ? 'unevaluatedProperties' : 'additionalProperties'] = false;
  }
  return input;
}

function takesOnlyDeclared(input: SchemaObject, parts: SchemaObject[]): boolean {
  if (input.additionalProperties === false) return !input.patternProperties;
  const takesOthers = (part: SchemaObject) =>
    part.patternProperties || part.additionalProperties || part.unevaluatedProperties;
  return input.unevaluatedProperties === false && !parts.some(takesOthers);
}

/** Each argument that a part requires: of every call, or of one that has the argument `by`. */
function requirementsOf({ required = [], dependentRequired = {}, dependentSchemas = {} }: SchemaObject) {
  const listed = (names: string[], by: string | undefined, ...path: string[]) =>
    names.map((name, index) => ({ name, by, path: [...path, index] }));
  return [
    ...listed(required, undefined, 'required'),
    ...Object.entries(dependentRequired).flatMap(([by, names]) => listed(names, by, 'dependentRequired', by)),
    ...Object.entries(dependentSchemas).flatMap(([by, it]) =>
      listed((isSchemaObject(it) && it.required) || [], by, 'dependentSchemas', by, 'required'),
    ),
  ];
}
