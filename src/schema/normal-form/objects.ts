import { listOf, show } from '../../base/words.js';
import { outcomesOf, possibleParts, schemasOfKey, schemasOfOtherKeys } from '../applies.js';
import { ASSERTIONS, hasOtherKeysRule, isSchemaObject, type Schema, type SchemaObject } from '../schema.js';
import { constraintsOf, literalsOf, type Reader, type Reading, sharedConstraints } from './readings.js';
import { type Form, kindOf, type Term } from './shape.js';

export interface PropertyDraft {
  terms: Term[];
  isRequired: boolean;
  isLoose: boolean;
}

/** An object form whose values are still terms. */
export interface ObjectDraft extends Form {
  properties: Map<string, PropertyDraft>;
  isClosed: boolean;
  others?: PropertyDraft;
  readings: Reading[];
}

export function namesIn(node: SchemaObject): string[] {
  const { properties = {}, required = [], dependentRequired, dependentSchemas } = node;
  const names = Object.keys(properties).concat(required);
  if (!dependentRequired && !dependentSchemas) return names;
  return names.concat(Object.entries(dependentRequired ?? {}).flat(2), Object.keys(dependentSchemas ?? {}));
}

/** Whether a node says only that a value is an object. Its parts, if it has any, would say which keys. */
function isFreeObject(node: SchemaObject): boolean {
  const asserts = Object.keys(node).filter((keyword) => ASSERTIONS.has(keyword));
  return node.type !== undefined && asserts.every((keyword) => /^(type|minProperties|maxProperties)$/.test(keyword));
}

export function draftObject(reading: Reading, reader: Reader): ObjectDraft {
  const { nodes } = reading;
  const partsOf = (schema: Schema | undefined) => possibleParts(schema, reader.resolve);
  const conditions = nodes.flatMap((it) => [it.if, ...outcomesOf(it)]);
  const mayApply = [...conditions, ...reading.skipped.flat()].flatMap(partsOf);
  // A key that `unevaluatedProperties` lets by was evaluated by some part of its schema, and so fits that part.
  const closers = nodes
    .filter((it) => it.unevaluatedProperties !== undefined && it.additionalProperties === undefined)
    .map(partsOf);
  const either = (schemas: (Schema | undefined)[]) =>
    reader.unionOf(schemas.filter((it) => it !== undefined).map((it) => [it]));

  const speaking = [...nodes, ...mayApply, ...closers.flat()];
  const names = new Set(speaking.flatMap(namesIn));
  reader.spend((names.size + 1) * speaking.length);

  const rest = [
    ...nodes.filter((node) => node.additionalProperties !== undefined).map((node) => either(schemasOfOtherKeys(node))),
    ...closers.map((parts) =>
      either(parts.flatMap((part) => [...schemasOfOtherKeys(part), part.unevaluatedProperties])),
    ),
  ];
  const isClosed = rest.includes(false);
  const hasOthers = !isClosed && (names.size === 0 || speaking.some(hasOtherKeysRule) || nodes.some(isFreeObject));

  const required = new Set(nodes.flatMap((node) => node.required ?? []));
  const properties = new Map<string, PropertyDraft>();
  for (const name of names) {
    const term = nodes.flatMap((node) => schemasOfKey(node, name));
    for (const parts of closers) {
      if (parts.some((part) => nodes.includes(part) && schemasOfKey(part, name).length > 0)) continue;
      term.push(either(parts.flatMap((part) => [...schemasOfKey(part, name), part.unevaluatedProperties])));
    }
    if (isClosed && term.includes(false) && !required.has(name)) continue;
    properties.set(name, { terms: [term], isRequired: required.has(name), isLoose: false });
  }
  return {
    properties,
    isClosed,
    others: hasOthers ? { terms: [rest], isRequired: false, isLoose: false } : undefined,
    description: reading.description,
    constraints: constraintsOf(reading, 'object'),
    readings: [reading],
  };
}

/** False where a required key is one that a closed part refuses. */
export function isPossible({ properties }: ObjectDraft): boolean {
  return ![...properties.values()].some(
    ({ isRequired, terms }) => isRequired && terms.every((term) => term.includes(false)),
  );
}

/** One form for all of `drafts`. What told them apart is left to be said in words. */
export function mergeObjects(drafts: ObjectDraft[], reader: Reader): ObjectDraft {
  if (drafts.length === 1) return drafts[0] as ObjectDraft;
  const unite = (find: (draft: ObjectDraft) => PropertyDraft | undefined): PropertyDraft => {
    reader.spend(drafts.length);
    const found = drafts.map((draft) => find(draft) ?? draft.others);
    return {
      terms: found.flatMap((property) => property?.terms ?? []),
      isRequired: found.every((property) => property?.isRequired),
      isLoose: found.some((property, index) => (property ? property.isLoose : !drafts[index]?.isClosed)),
    };
  };
  const names = new Set(drafts.flatMap((draft) => [...draft.properties.keys()]));
  return {
    properties: new Map([...names].map((name) => [name, unite((draft) => draft.properties.get(name))])),
    isClosed: drafts.every((draft) => draft.isClosed),
    others: drafts.some((draft) => draft.others) ? unite(() => undefined) : undefined,
    constraints: [
      ...sharedConstraints(drafts),
      ['forms', listOf([...new Set(drafts.map((it) => outline(it, reader)))], 'or', 20)],
    ],
    readings: drafts.flatMap((draft) => draft.readings),
  };
}

/** `{mode: "once", at, note?}` */
function outline(draft: ObjectDraft, reader: Reader): string {
  const keys = [...draft.properties].map(([name, property]) => {
    const tags = property.isRequired ? tagsOf(property, reader) : undefined;
    return `${name}${property.isRequired ? '' : '?'}${tags?.size === 1 ? `: ${show([...tags][0])}` : ''}`;
  });
  return `{${[...keys, ...(draft.others ? ['...'] : [])].join(', ')}}`;
}

const knownTags = new WeakMap<PropertyDraft, Set<unknown> | undefined>();

/** The few plain values that a property is confined to, if it is, and if it is required or has a default. */
function tagsOf(property: PropertyDraft, reader: Reader): Set<unknown> | undefined {
  const hasDefault = (term: Term) => term.some((it) => isSchemaObject(it) && it.default !== undefined);
  const mayTell =
    property.isRequired || (!property.isLoose && property.terms.length === 1 && property.terms.every(hasDefault));
  if (!mayTell || knownTags.has(property)) return knownTags.get(property);
  const values = reader.readings(property.terms).flatMap((reading) => literalsOf(reading) ?? [{}]);
  knownTags.set(
    property,
    values.some((value) => ['object', 'array'].includes(kindOf(value))) ? undefined : new Set(values),
  );
  return knownTags.get(property);
}

/**
 * Merges drafts until a value's own keys tell the rest apart, in plain arguments and on the wire alike.
 * `trustOneOf` also keeps open branches of a `oneOf` apart by what each requires. A plain value may have the keys of
 * both, so that is only for tools whose plain values are never renamed.
 */
export function separateObjects(drafts: ObjectDraft[], reader: Reader, trustOneOf: boolean): ObjectDraft[] {
  const needsForeignKey = (a: ObjectDraft, b: ObjectDraft) =>
    [...a.properties].some(([name, it]) => it.isRequired && !b.properties.has(name));
  const areTagged = (a: ObjectDraft, b: ObjectDraft) =>
    [...a.properties].some(([name, property]) => {
      const other = b.properties.get(name);
      if (!property.isRequired && !other?.isRequired) return false;
      const [ours, theirs] = [other && tagsOf(property, reader), other && tagsOf(other, reader)];
      if (!ours || !theirs) return false;
      // On a strict wire, null stands for a tag that is left out.
      const hasNull = (ours.has(null) || theirs.has(null)) && property.isRequired !== other?.isRequired;
      return !hasNull && ![...ours].some((value) => theirs.has(value));
    });
  const excludes = (a: Reading, b: Reading) =>
    a.choices.some(([union, i]) => b.choices.some(([other, j]) => union === other && i !== j));
  const areApart = (a: ObjectDraft, b: ObjectDraft): boolean => {
    reader.spend(1);
    if (reader.isSpent) return false;
    const [aNeeds, bNeeds] = [needsForeignKey(a, b), needsForeignKey(b, a)];
    if ((aNeeds && b.isClosed) || (bNeeds && a.isClosed) || areTagged(a, b)) return true;
    return (
      trustOneOf &&
      aNeeds &&
      bNeeds &&
      !a.others &&
      !b.others &&
      a.readings.every((x) => b.readings.every((y) => excludes(x, y)))
    );
  };

  let groups: { members: ObjectDraft[]; merged: ObjectDraft }[] = [];
  for (const draft of drafts) {
    let group = { members: [draft], merged: draft };
    // A merged form requires less than its members did, so it may now clash with one that they did not.
    for (;;) {
      const { merged } = group;
      const clashing = groups.filter((other) => !areApart(other.merged, merged));
      if (clashing.length === 0) break;
      if (reader.isSpent) return [mergeObjects(drafts, reader)];
      groups = groups.filter((other) => !clashing.includes(other));
      const members = [...clashing, group].flatMap((it) => it.members);
      group = { members, merged: mergeObjects(members, reader) };
    }
    groups.push(group);
  }
  return groups.map((group) => group.merged);
}
