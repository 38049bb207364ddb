/** Where each part of a file starts and ends, in bytes, by its key. */
export type Spans = Record<string, [start: number, end: number]>;

export interface Written {
  bytes: Buffer;
  spans: Spans;
}

/** A file that is written a part at a time, outside the heap. Unchanged parts are copied from its last version. */
export class Draft {
  readonly #chunks: Buffer[] = [];
  readonly #spans: Spans = {};
  #length = 0;

  constructor(private readonly last?: Written) {}

  add(text: string | Buffer): this {
    const bytes = typeof text === 'string' ? Buffer.from(text) : text;
    this.#chunks.push(bytes);
    this.#length += bytes.length;
    return this;
  }

  /** `key` has a space in it, so it is no inherited property's name. */
  addPart(key: string, isUnchanged: boolean, write: () => string): void {
    const start = this.#length;
    const span = isUnchanged && this.last?.spans[key];
    this.add((span && this.last?.bytes.subarray(span[0], span[1])) || write());
    this.#spans[key] = [start, this.#length];
  }

  finish(): Written {
    return { bytes: Buffer.concat(this.#chunks, this.#length), spans: this.#spans };
  }
}
