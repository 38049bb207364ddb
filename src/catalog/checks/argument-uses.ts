// `summary` and `confirm.when` speak of a tool's arguments. A slip in either would fail without a sign: a person would
// read a gap, or would never be asked.
import { getOwn, type Path } from '../../base/json.js';
import { show, showPath, suggest } from '../../base/words.js';
import {
  declarationsOf,
  declaredKeys,
  directParts,
  possibleParts,
  reachedFrom,
  schemasOfItems,
} from '../../schema/applies.js';
import { showProblems } from '../../schema/problems.js';
import { resolver, standalone } from '../../schema/references.js';
import {
  ASSERTIONS,
  enumValuesOf,
  hasOtherKeysRule,
  type Schema,
  type SchemaObject,
  typesOf,
} from '../../schema/schema.js';
import { type Place, within } from '../diagnostics.js';
import { argumentNames, type Tool } from '../model.js';
import { Templates } from '../templates.js';
import type { ToolContext } from './context.js';

type Arguments = Pick<Tool, 'input' | 'bind' | 'withheld'>;

export function checkSummary(summary: string, tool: Arguments, toolPlace: Place, context: ToolContext): void {
  const { findings, schemas } = context;
  const report = (message: string, hint: string) =>
    findings.report('invalid-summary', within(toolPlace, 'summary'), message, hint);
  const names = argumentNames(tool, schemas.shared);
  const template = new Templates(names, (_, message, hint) => report(message, hint)).text(summary, []);
  for (const part of template) {
    if (typeof part === 'string') {
      const padded = [...part.matchAll(/\{([^{}]+)\}/g)].find(([, inner = '']) => names.includes(inner.trim()));
      if (padded) report(`${padded[0]} has spaces in it, so it is not filled in.`, `Write {${padded[1]?.trim()}}.`);
      continue;
    }
    const [name = '', ...keys] = part;
    const mark = `{${part.join('.')}}`;
    if (tool.withheld?.includes(name)) report(`${mark} is not offered, so no call has it.`, 'Offer it, or bind it.');
    const bound = getOwn(tool.bind, name)?.schema;
    const resolve = resolver(bound ?? tool.input, schemas.shared);
    let parts = possibleParts(bound ?? declarationsOf(possibleParts(tool.input, resolve), name), resolve);
    for (const key of keys) {
      const items = parts.flatMap(schemasOfItems);
      const isIndex = items.length > 0 && /^\d+$/.test(key);
      if (!isIndex && lacks(parts, key)) {
        const known = declaredKeys(parts);
        const hint = known.length > 0 ? suggest(key, known) : 'End the path there, or give an index into a list.';
        report(`${mark} leads nowhere: there is no ${show(key)} at that place.`, hint);
        break;
      }
      parts = possibleParts(isIndex ? items : declarationsOf(parts, key), resolve);
    }
  }
}

/** Gives the schema with all that it refers to. */
export function compileWhen(
  written: SchemaObject,
  tool: Arguments | undefined,
  toolPlace: Place,
  { findings, schemas }: ToolContext,
): SchemaObject | undefined {
  const place = within(toolPlace, 'confirm', 'when');
  const before = findings.errors;
  const when = schemas.check(written, place);
  if (!when || !tool || findings.errors > before) return undefined;
  const report = (at: Place, message: string, hint: string) => findings.report('invalid-condition', at, message, hint);
  if (!Object.keys(when).some((keyword) => ASSERTIONS.has(keyword))) {
    const hint = 'Write a JSON Schema, such as { properties: { amount: { minimum: 100 } } }, or "confirm: true".';
    report(place, '"when" says nothing of the arguments.', hint);
  }

  const [inWhen, inInput] = [resolver(when, schemas.shared), resolver(tool.input, schemas.shared)];
  const seen = new Set<SchemaObject>();
  function compare(conditions: Schema[], declared: Schema[], path: Path): void {
    const parts = possibleParts(declared, inInput);
    if (parts.length === 0) return;
    const holder = path.length > 0 ? showPath(path) : 'the input';
    for (const condition of reachedFrom(conditions, (it) => [...directParts(it, inWhen), it.if, it.not])) {
      if (seen.has(condition)) continue;
      seen.add(condition);
      const at = schemas.placeOf(condition) ?? place;
      const types = typesOf(condition);
      if (types && !types.some((type) => mayBe(parts, type)))
        report(within(at, 'type'), `No call fits: ${holder} is never of this type.`, 'Use the type that it has.');
      for (const value of enumValuesOf(condition)) {
        const problems = schemas.problems({ anyOf: declared }, tool?.input ?? {}, value);
        if (problems.length > 0 && path.length > 0)
          report(
            at,
            `No call has ${show(value)} as ${holder}: ${showProblems(problems, 'it')}.`,
            'Check its spelling.',
          );
      }
      const named = [
        ...declaredKeys([condition]).map((key) => [key, within(at, 'properties', key)] as const),
        ...(condition.required ?? []).map((key, index) => [key, within(at, 'required', index)] as const),
      ];
      for (const [key, where] of named) {
        if (path.length === 0 && getOwn(tool?.bind, key)) continue;
        if (path.length === 0 && tool?.withheld?.includes(key))
          report(where, `${show(key)} is not offered, so no call has it.`, 'Offer it, or bind it.');
        else if (lacks(parts, key))
          report(where, `"when" names ${show(key)}, which ${holder} lacks.`, suggest(key, declaredKeys(parts)));
      }
      for (const [key, below] of Object.entries(condition.properties ?? {}))
        compare([below], declarationsOf(parts, key), [...path, key]);
      compare([...schemasOfItems(condition), condition.contains ?? true], parts.flatMap(schemasOfItems), [...path, 0]);
    }
  }
  compare([when], [tool.input], []);
  return standalone(when, schemas.shared);
}

/** Whether a value that `parts` describe may be of a type. */
function mayBe(parts: SchemaObject[], type: string): boolean {
  const plain = (it: string) => (it === 'integer' ? 'number' : it);
  const types = parts.flatMap((part) => typesOf(part) ?? []);
  return types.length === 0 || types.map(plain).includes(plain(type));
}

/** Whether `key` is a slip: the value is no object, or it lists its keys and says nothing of others. */
function lacks(parts: SchemaObject[], key: string): boolean {
  const known = declaredKeys(parts);
  if (known.includes(key)) return false;
  if (!mayBe(parts, 'object')) return true;
  const takesOthers = parts.some((it) => it.patternProperties || it.additionalProperties || it.unevaluatedProperties);
  return !takesOthers && (known.length > 0 || parts.some(hasOtherKeysRule));
}
