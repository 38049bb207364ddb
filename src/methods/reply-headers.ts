/** The result of a tool that has `responseHeaders`. */
export class WithHeaders {
  constructor(
    readonly body: unknown,
    readonly headers: Record<string, string>,
  ) {}
}

/** Applies `change` to what the service put in its reply's body, whether or not headers came with it. */
export function mapBody(result: unknown, change: (body: unknown) => unknown): unknown {
  return result instanceof WithHeaders ? new WithHeaders(change(result.body), result.headers) : change(result);
}
