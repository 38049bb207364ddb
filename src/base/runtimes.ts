/** The name of the runtime, if that is not Node itself. */
export const OTHER_RUNTIME = process.versions.bun ? 'Bun' : process.versions.deno ? 'Deno' : undefined;
