// Definitions were checked, so a generated document that fails here is our own bug.

import { validate } from '#openapi-schema';
import { parsePointer, valueAt } from '../../base/json.js';
import { walkSchema } from '../../schema/walk.js';

export interface OpenApiDocument {
  paths: Record<string, unknown>;
  components: { schemas: Record<string, unknown> };
}

/** Holds `excerpt` to the specification's schema. It is `document`, less the paths and schemas that were checked before. */
export function checkOpenApi(excerpt: OpenApiDocument, document: OpenApiDocument): void {
  checkReferences(excerpt, document);
  if (validate(excerpt)) return;
  const errors = validate.errors?.map(({ instancePath, message }) => `#${instancePath} ${message}`);
  throw new Error(`The OpenAPI document is not valid: ${errors?.join(', ')}.`);
}

export function checkReferences(excerpt: OpenApiDocument, document = excerpt): void {
  const { schemas } = excerpt.components;
  const refs = new Set<string>();
  const note = ({ $ref }: { $ref?: string }) => $ref !== undefined && refs.add($ref);
  const visit = (value: unknown): void => {
    if (typeof value !== 'object' || value === null || value === schemas) return;
    note(value);
    for (const key in value) visit(value[key as keyof object]);
  };
  visit(excerpt);
  // In a schema, a `$ref` under a default or an unknown keyword is data.
  for (const schema of Object.values(schemas)) walkSchema(schema, note);
  for (const ref of refs)
    if (valueAt(document, parsePointer(decodeURIComponent(ref))) === undefined)
      throw new Error(`The reference ${ref} leads nowhere.`);
}
