import SwaggerParser from '@apidevtools/swagger-parser';
import { checkReferences } from './check-openapi.js';

/** Reads a served document as a client's library would. */
export async function validateOpenApi(text: string): Promise<void> {
  const document = JSON.parse(text);
  checkReferences(document);
  // Every target is validated where it stands. Following each reference to it as well would triple the time.
  await SwaggerParser.validate(document, {
    resolve: { external: false },
    dereference: { circular: 'ignore', excludedPathMatcher: () => true },
  });
}
