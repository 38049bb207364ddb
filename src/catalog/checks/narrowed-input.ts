// An input rewritten for callers who cannot send some of its arguments. It takes a call exactly when the whole
// input would take that call with the bound arguments added.

import { mapValues, setOwn } from '../../base/json.js';
import { includedIn, schemasOfKey } from '../../schema/applies.js';
import type { Resolve } from '../../schema/references.js';
import { ASSERTIONS, allOf, isSchemaObject, type Schema, type SchemaObject } from '../../schema/schema.js';

export interface Narrowing {
  resolve: Resolve;
  /** The arguments that every call has, each with the test of whether its value fits a schema. */
  bound: Map<string, (schema: Schema) => boolean>;
  /** Whether no call has this argument. */
  isAbsent(name: string): boolean;
  /** With `offer`, the only arguments that there are. */
  offered?: string[];
}

/** Gives `false` if no call is left. The root must be closed afterwards, where there is an `offer`. */
export function narrowedInput(root: SchemaObject, narrowing: Narrowing): Schema {
  const { resolve, bound, isAbsent, offered } = narrowing;
  const isSent = (name: string) => !bound.has(name) && !isAbsent(name);
  const ofSent = <T>(object: Record<string, T>) =>
    Object.fromEntries(Object.entries(object).filter(([name]) => isSent(name)));
  const done = new Map<Schema, Schema>();

  function narrow(schema: Schema): Schema {
    if (!isSchemaObject(schema)) return schema;
    if (!done.has(schema)) {
      const narrowed = narrowPart(schema);
      // A part with nothing left to say would only stand in a reader's way.
      const isEmpty = isSchemaObject(narrowed) && !Object.keys(narrowed).some((keyword) => ASSERTIONS.has(keyword));
      done.set(schema, isEmpty || narrowed);
    }
    return done.get(schema) as Schema;
  }

  function narrowPart(schema: SchemaObject): Schema {
    const { $ref, allOf: _written, required = [], dependentRequired = {}, dependentSchemas = {}, ...rest } = schema;
    // A default for the whole would show the values of arguments that are gone.
    const { default: _default, $anchor, anyOf, oneOf, not, if: condition, then, else: otherwise, ...node } = rest;
    const ofBound = <T>(dependents: Record<string, T>) =>
      Object.entries(dependents).flatMap(([name, it]) => (bound.has(name) ? [it] : []));

    if ([...bound].some(([name, fits]) => !schemasOfKey(node, name).every(fits))) return false;
    const needed = [...new Set([...required, ...ofBound(dependentRequired).flat()])];
    if (needed.some(isAbsent)) return false;
    if (needed.some(isSent)) node.required = needed.filter(isSent);
    if (offered) spellOutOtherKeys(node, offered);
    node.properties = ofSent(node.properties ?? {});
    if (Object.keys(node.properties).length === 0) delete node.properties;
    if (Array.isArray(node.examples)) node.examples = node.examples.map((it) => ofSent(it ?? {}));
    if (typeof node.minProperties === 'number') node.minProperties = Math.max(0, node.minProperties - bound.size);
    if (typeof node.maxProperties === 'number') node.maxProperties -= bound.size;
    if ((node.maxProperties as number) < 0) return false;

    const dependents = mapValues(ofSent(dependentSchemas), narrow);
    const companions: [string, string[]][] = [];
    for (const [name, others] of Object.entries(ofSent(dependentRequired))) {
      const open = others.filter((it) => isSent(it) && !needed.includes(it));
      if (others.some(isAbsent)) setOwn(dependents, name, false);
      else if (open.length > 0) companions.push([name, open]);
    }
    if (companions.length > 0) node.dependentRequired = Object.fromEntries(companions);
    if (Object.keys(dependents).length > 0) node.dependentSchemas = dependents;

    const parts = [...includedIn(schema, resolve), ...ofBound(dependentSchemas)].map(narrow);
    for (const [keyword, branches] of Object.entries({ anyOf, oneOf })) {
      const left = branches?.map(narrow).filter(Boolean);
      if (left && left.length > 1) node[keyword] = left.map((it) => (it === true ? {} : it));
      else if (left) parts.push(left[0] ?? false);
    }
    const forbidden = narrow(not ?? false);
    if (forbidden === true) return false;
    if (forbidden) node.not = forbidden;
    if (condition !== undefined) {
      const test = narrow(condition);
      if (!isSchemaObject(test)) parts.push(narrow((test ? then : otherwise) ?? true));
      else {
        const keywords = Object.entries({ if: condition, then, else: otherwise });
        for (const [keyword, part] of keywords) if (part !== undefined) node[keyword] = narrow(part);
      }
    }
    if (allOf(parts) === false) return false;
    return parts.some(isSchemaObject) ? { ...node, allOf: parts.filter(isSchemaObject) } : node;
  }

  return narrowPart(root);
}

/** Puts what a part says of keys that it does not list under the offered names, so that it lets no others in. */
function spellOutOtherKeys(node: SchemaObject, offered: string[]): void {
  const { additionalProperties: others } = node;
  const speaking = { ...node, additionalProperties: isSchemaObject(others) ? others : undefined };
  for (const name of offered) {
    const said = schemasOfKey(speaking, name);
    if (said.length > 0) node.properties = { ...node.properties, [name]: allOf(said) };
  }
  delete node.patternProperties;
  for (const keyword of ['additionalProperties', 'unevaluatedProperties'])
    if (node[keyword] !== false) delete node[keyword];
}
