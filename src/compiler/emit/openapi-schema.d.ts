/** OpenAPI 3.1's own JSON Schema, which scripts/build-openapi-schema.ts compiles into dist/. */
declare module '#openapi-schema' {
  export const validate: ((document: unknown) => boolean) & {
    errors?: { instancePath: string; message?: string }[] | null;
  };
}
