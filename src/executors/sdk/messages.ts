// What passes between the main thread and the worker that calls a package.

export interface SdkTask {
  packageName: string;
  /** The URL of the project's folder, which the package is looked for from. */
  from: string;
  /** The first name of the first path stands for the default export. */
  isDefault: boolean;
  construct?: { path: string; args: unknown[] };
  call: { path: string; args: unknown[] };
}

/** `unusable` is a fault of the server's set-up, and `unsendable` one of the result. */
export type SdkOutcome = { json: string } | { thrown: string } | { unusable: string } | { unsendable: string };
