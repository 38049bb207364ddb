/** OpenAPI 3.1's own JSON Schema, which scripts/build-openapi-schema.ts compiles into dist/. */
export declare const validate: ((document: unknown) => boolean) & {
  errors?: { instancePath: string; message?: string }[] | null;
};
