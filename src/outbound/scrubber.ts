/** Takes secrets out of what a service has said. */
export interface Scrubber {
  scrub(text: string): string;
  scrubJson(json: string): string;
  scrubBytes(bytes: Uint8Array): Uint8Array;
}

/** Several, applied in turn. */
export class Scrubbers implements Scrubber {
  constructor(protected readonly scrubbers: Scrubber[]) {}

  scrub(text: string): string {
    return this.scrubbers.reduce((rest, it) => it.scrub(rest), text);
  }

  scrubJson(json: string): string {
    return this.scrubbers.reduce((rest, it) => it.scrubJson(rest), json);
  }

  scrubBytes(bytes: Uint8Array): Uint8Array {
    return this.scrubbers.reduce((rest, it) => it.scrubBytes(rest), bytes);
  }
}

/** For one call: its caller's tokens if it has an `actor`, and then the project's `secrets`. */
export function scrubberOf({ actor }: { actor?: Scrubber }, secrets: Scrubber): Scrubber {
  return actor ? new Scrubbers([actor, secrets]) : secrets;
}
