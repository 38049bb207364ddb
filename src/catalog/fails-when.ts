import { isObject } from '../base/json.js';
import { possibleParts } from '../schema/applies.js';
import { kindOf } from '../schema/normal-form/shape.js';
import { type SchemaObject, typesOf } from '../schema/schema.js';
import { Validator } from '../schema/validator.js';

/**
 * Makes the function that tells whether a reply fits an API's `failsWhen`. In JSON Schema, `properties` and `required`
 * hold for any list or text, so those are judged only by a schema that names their type.
 */
export function failureTest(failsWhen: SchemaObject): (body: unknown) => boolean {
  const validator = new Validator(failsWhen);
  const types = new Set<string>(possibleParts(failsWhen, validator.resolve).flatMap((part) => typesOf(part) ?? []));
  if (types.has('integer')) types.add('number');
  return (body) => (isObject(body) || types.has(kindOf(body))) && validator.accepts(body);
}
