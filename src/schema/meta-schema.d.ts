/** Written by `scripts/build-meta-schema.ts`. */
declare module '#meta-schema' {
  export default function fitsMetaSchema(written: unknown): boolean;
}
