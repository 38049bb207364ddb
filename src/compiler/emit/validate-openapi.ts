import SwaggerParser from '@apidevtools/swagger-parser';

/** A `$ref` inside a default, an example or an enum is data, and is not followed. */
const DATA = /(?<!\/properties|\/schemas)\/(default|const|enum|examples?|x-[^/]*)(\/|$)/;

/** Holds the generated document to the OpenAPI specification. Definitions were checked, so a failure is our own bug. */
export async function validateOpenApi(text: string): Promise<void> {
  await SwaggerParser.validate(JSON.parse(text), {
    resolve: { external: false },
    // One pass finds a reference that leads nowhere. A second would only tie up the circular ones.
    dereference: { circular: 'ignore', excludedPathMatcher: (path: string) => DATA.test(path) },
  });
}
