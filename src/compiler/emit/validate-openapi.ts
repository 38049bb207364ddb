import SwaggerParser from '@apidevtools/swagger-parser';
import { parsePointer, valueAt } from '../../catalog/json.js';

/** A `$ref` inside one of these is data, unless the word is only the name of a property or a schema. */
const DATA = /^(default|const|enum|examples?|x-.*)$/;

/** Holds the generated document to the OpenAPI specification. Definitions were checked, so a failure is our own bug. */
export async function validateOpenApi(text: string): Promise<void> {
  const document = JSON.parse(text);
  checkReferences(document, document, '');
  // Every target is validated where it stands. Following each reference to it as well would triple the time.
  await SwaggerParser.validate(document, {
    resolve: { external: false },
    dereference: { circular: 'ignore', excludedPathMatcher: () => true },
  });
}

function checkReferences(document: object, value: unknown, heldBy: string): void {
  if (typeof value !== 'object' || value === null) return;
  const holdsNames = heldBy === 'properties' || heldBy === 'schemas' || heldBy === 'responses';
  for (const [key, held] of Object.entries(value)) {
    if (
      key === '$ref' &&
      typeof held === 'string' &&
      valueAt(document, parsePointer(decodeURIComponent(held))) === undefined
    )
      throw new Error(`The reference ${held} leads nowhere.`);
    if (holdsNames || !DATA.test(key)) checkReferences(document, held, holdsNames ? '' : key);
  }
}
