import { canonicalJson, type Path, valueAt } from '../../base/json.js';
import { listOf, showPath } from '../../base/words.js';
import { type Catalog, type ScopeRule, scopesIn } from '../../catalog/model.js';
import { covers } from '../../catalog/pick.js';
import { implies } from '../../catalog/scopes.js';
import type { ChangeCode, Note } from './rules.js';

/** A catalog to compare with, and the format version that it was written in. */
export type Baseline = Omit<Catalog, 'version'> & { version: number };

export interface Catalogs {
  before: Baseline;
  after: Catalog;
}

/** One field that differs, in what holds it. */
export interface Field<Holder> {
  before: Holder;
  after: Holder;
  key: string;
  path: Path;
  catalogs: Catalogs;
  /** Makes a note at this field. */
  note(code: ChangeCode, message: string, more?: Partial<Note>): Note;
}

/** What is falsy among a rule's results is left out, so that it can be written `holds && note(…)`. */
export type Rule<Holder> = (field: Field<Holder>) => (Note | false | undefined)[];

/** A rule for each field, so that a new field does not compile until it has one. */
export type Rules<Holder> = { [Key in keyof Holder]-?: Rule<Holder> };

export function differs(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) !== JSON.stringify(b) && textOf(a) !== textOf(b);
}

/** The same for equal values, whatever the order of their keys. A key without a value is no key. */
export function textOf(value: unknown): string {
  return value === undefined ? '' : canonicalJson(JSON.parse(JSON.stringify(value)));
}

export function gained(before: readonly string[] = [], after: readonly string[] = []): string[] {
  const had = new Set(before);
  return after.filter((item) => !had.has(item));
}

export function showRule(rule: ScopeRule): string {
  // In full, as the fingerprint is made of the message.
  const scopes = scopesIn(rule).toSorted();
  return listOf(scopes, Array.isArray(rule) ? 'and' : 'or', scopes.length) || 'no scope';
}

/** Those of `paths` that `pick` does not keep whole. */
export function uncovered(pick: string[], paths: string[]): string[] {
  return paths.filter((path) => !pick.some((kept) => covers(kept, path))).sort();
}

/** For the scopes of what a key can `use`, such as by calling it. */
export function scopeChanges(use: string): Rule<{ scopes: ScopeRule }> {
  return ({ before, after, note }) => {
    const lead = `It needed ${showRule(before.scopes)}, and now needs ${showRule(after.scopes)}`;
    return [
      !implies(before.scopes, after.scopes) && note('scope-added', `${lead}, so some keys lose it.`),
      !implies(after.scopes, before.scopes) && note('scope-dropped', `${lead}, so more keys can ${use} it.`),
    ];
  };
}

/** Applies the rule of each field that differs. */
export function fieldChanges<Holder>(
  rules: Rules<Holder>,
  [before, after]: [Holder, Holder],
  at: Path,
  catalogs: Catalogs,
): Note[] {
  return (Object.keys(rules) as (keyof Holder & string)[]).flatMap((key) => {
    const rule: Rule<Holder> = rules[key];
    if (rule === elsewhere || rule === noEffect || !differs(before[key], after[key])) return [];
    const path = [...at, key];
    const note: Field<Holder>['note'] = (code, message, more) => ({ code, path, message, ...more });
    return rule({ before, after, key, path, catalogs, note }).filter((it) => typeof it === 'object');
  });
}

/** For a field that is compared together with others. */
export const elsewhere = (): [] => [];

/** For a field that changes nothing for any caller. */
export const noEffect = (): [] => [];

/** For a setting of which any change has one code. Its values may be secret, so only the fingerprint has them. */
export function always(code: ChangeCode, consequence = ''): Rule<object> {
  return ({ before, after, key, path, note }) => {
    const [was, is] = [before, after].map((it) => valueAt(it, [key]));
    const verb = was === undefined ? 'is now set' : is === undefined ? 'is gone' : 'changed';
    const identity = textOf([was, is]);
    return [note(code, `${showPath(path)} ${verb}${consequence && `, ${consequence}`}.`, { identity })];
  };
}
