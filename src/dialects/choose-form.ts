import type { JsonObject } from '../base/json.js';
import type { ObjectForm, Property, Shape } from '../schema/normal-form/shape.js';
import { parseExactScalar } from './coerce.js';
import type { Spelling } from './spelling.js';

/** The form of `shape` that an object has, in any spelling. For one that has none, the nearest, so that it can be told what is wrong. */
export function chooseForm({ objects }: Shape, value: JsonObject, spelling: Spelling): ObjectForm | undefined {
  if (objects.length < 2) return objects[0];
  const misfit = (form: ObjectForm): number => {
    const present = new Set<string>();
    let score = 0;
    for (const key of Object.keys(value)) {
      const name = form.properties.has(key) ? key : spelling.parse(key, form)?.name;
      const property = name === undefined ? undefined : form.properties.get(name);
      if (property?.isRequired) present.add(name as string);
      // An open form takes any key, so one that it does not name only breaks a tie.
      score += property ? tagMisfit(property, value[key]) : form.isClosed ? 1 : 1e-9;
    }
    for (const [name, { isRequired }] of form.properties) if (isRequired && !present.has(name)) score += 1;
    return score;
  };
  const scores = objects.map(misfit);
  return objects[scores.indexOf(Math.min(...scores))];
}

function tagMisfit({ isRequired, isLoose, shape, default: fallback }: Property, value: unknown): number {
  const isTag = shape.opaque.size === 0 && shape.objects.length === 0 && !shape.list && !shape.tuple;
  const mayTell = isRequired || (fallback !== undefined && !isLoose && value !== null);
  if (!mayTell || !isTag || !shape.scalars.every((form) => form.values || form.type === 'null')) return 0;
  const values = shape.scalars.flatMap((form) => form.values ?? [null]);
  if (values.includes(value)) return 0;
  return sameButForCase(value, values).length > 0 || values.includes(parseExactScalar(value)) ? 0.5 : 1000;
}

export function sameButForCase(value: unknown, values: readonly unknown[]): unknown[] {
  const lower = typeof value === 'string' ? value.toLowerCase() : undefined;
  return [...new Set(values.filter((it) => typeof it === 'string' && it.toLowerCase() === lower))];
}
