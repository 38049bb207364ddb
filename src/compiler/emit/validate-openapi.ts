import SwaggerParser from '@apidevtools/swagger-parser';
import { parsePointer, valueAt } from '../../base/json.js';
import { walkSchema } from '../../schema/walk.js';

/** Holds the generated document to the OpenAPI specification. Definitions were checked, so a failure is our own bug. */
export async function validateOpenApi(text: string): Promise<void> {
  const document = JSON.parse(text);
  checkReferences(document);
  // Every target is validated where it stands. Following each reference to it as well would triple the time.
  await SwaggerParser.validate(document, {
    resolve: { external: false },
    dereference: { circular: 'ignore', excludedPathMatcher: () => true },
  });
}

function checkReferences(document: { components: { schemas: object } }): void {
  const { schemas } = document.components;
  const refs = new Set<string>();
  const note = ({ $ref }: { $ref?: string }) => $ref !== undefined && refs.add($ref);
  const visit = (value: unknown): void => {
    if (typeof value !== 'object' || value === null || value === schemas) return;
    note(value);
    for (const held of Object.values(value)) visit(held);
  };
  visit(document);
  // In a schema, a `$ref` under a default or an unknown keyword is data.
  for (const schema of Object.values(schemas)) walkSchema(schema, note);
  for (const ref of refs)
    if (valueAt(document, parsePointer(decodeURIComponent(ref))) === undefined)
      throw new Error(`The reference ${ref} leads nowhere.`);
}
