// A schema is compiled only once many values have reached it, which would hide its cost from whoever times a schema.

let deferred: (() => void)[] | undefined;

/** Gives `compile` back to be called when it is needed, unless `compilingAll` gets to it first. */
export function deferCompile(compile: () => void): () => void {
  deferred?.push(compile);
  return compile;
}

/** Runs `work`, and then compiles the schemas which it used and all that they refer to, at any distance. */
export function compilingAll(work: () => unknown): void {
  deferred = [];
  try {
    work();
    for (const compile of deferred) compile();
  } finally {
    deferred = undefined;
  }
}
