import { listOf, shorten } from '../../base/words.js';
import type { Constraint, Form, ScalarForm, Term } from '../../schema/normal-form/shape.js';
import { CONSTRAINT_PHRASES } from '../../schema/problems.js';
import type { Resolve } from '../../schema/references.js';
import { ASSERTIONS, isSchemaObject, type Schema, type SchemaObject } from '../../schema/schema.js';
import { mapSubschemas } from '../../schema/walk.js';
import type { Rules } from '../rules/rules.js';
import { refusalOf } from '../rules/violations.js';

/** A branch of a wire schema, with what it cannot enforce still in words. */
export interface Branch extends SchemaObject {
  unenforced?: string[];
  /** The keywords that those words stand for, where they stand for any. */
  unenforcedKeywords?: string[];
}

const MAX_SKETCHED = 40;

/** A schema as short JSON with its references filled in, for a description. */
export function sketch(schema: unknown, resolve: Resolve): string {
  let room = MAX_SKETCHED;
  const trim = (node: Schema, trail: string[]): Schema => {
    if (!isSchemaObject(node)) return node;
    if (--room < 0 || trail.includes(node.$ref ?? '')) return {};
    const { $ref, ...own } = node;
    const kept = Object.fromEntries(Object.entries(own).filter(([keyword]) => ASSERTIONS.has(keyword)));
    const target = $ref === undefined ? {} : trim(resolve($ref) ?? true, [...trail, $ref]);
    return { ...(target as object), ...mapSubschemas(kept, (child) => trim(child, trail)) };
  };
  return shorten(JSON.stringify(trim(schema as Schema, [])), 4000);
}

export function sketchTerms(terms: readonly Term[], resolve: Resolve): string {
  const schemas = terms.map((term): Schema => (term.length === 1 ? (term[0] as Schema) : { allOf: [...term] }));
  return sketch(schemas.length === 1 ? schemas[0] : { anyOf: schemas }, resolve);
}

export function enumInWords(values: readonly unknown[]): string {
  const shown = listOf(
    values.map((value) => JSON.stringify(value)),
    'or',
    Number.POSITIVE_INFINITY,
  );
  return `Must be ${values.length > 1 ? 'one of ' : ''}${shown}.`;
}

function inWords([keyword, value]: Constraint, resolve: Resolve): string {
  if (keyword === 'enum') return enumInWords(value as unknown[]);
  if (keyword === 'forms') return `Must have one of these sets of keys: ${value}.`;
  if (keyword === 'not') return `Must not match ${sketch(value, resolve)}.`;
  if (keyword === 'propertyNames') return `Each key must match ${sketch(value, resolve)}.`;
  if (keyword === 'dependentRequired') {
    const rules = Object.entries(value as Record<string, string[]>).filter(([, needed]) => needed.length > 0);
    return rules.map(([name, needed]) => `With ${name}, also give ${listOf(needed, 'and')}.`).join(' ');
  }
  const demand = CONSTRAINT_PHRASES[keyword];
  if (demand) return `Must ${demand(value as never)}.`;
  return `Must match ${sketch(keyword === 'if' || keyword === 'contains' ? value : { [keyword]: value }, resolve)}.`;
}

/** Adds a form's constraints to a branch: as keywords where the provider takes them, and else in words. */
export function constrained(base: SchemaObject, form: Form, rules: Rules | undefined, resolve: Resolve): Branch {
  const branch: Branch = { ...base, unenforced: [], unenforcedKeywords: [] };
  if (form.description) branch.description = [form.description, base.description].filter(Boolean).join(' ');
  for (const [keyword, value] of form.constraints) {
    const isTaken =
      rules &&
      keyword in CONSTRAINT_PHRASES &&
      keyword !== 'enum' &&
      !(keyword in branch) &&
      !refusalOf(keyword, value, rules);
    if (isTaken) branch[keyword] = value;
    else {
      const words = inWords([keyword, value], resolve);
      if (!words) continue;
      branch.unenforced?.push(words);
      branch.unenforcedKeywords?.push(keyword === 'forms' ? 'the choice of keys' : keyword);
    }
  }
  return branch;
}

export function scalarBranch(form: ScalarForm, rules: Rules, resolve: Resolve): Branch {
  const { type, values } = form;
  if (!values) return constrained({ type }, form, rules, resolve);
  if (form.isConst && !refusalOf('const', values[0], rules))
    return constrained({ type, const: values[0] }, form, rules, resolve);
  if (!refusalOf('enum', values, rules)) return constrained({ type, enum: values }, form, rules, resolve);
  return constrained({ type }, { ...form, constraints: [['enum', values], ...form.constraints] }, rules, resolve);
}
