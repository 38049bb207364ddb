/** Where each part of a file starts and ends, in bytes, by its key. */
export type Spans = Record<string, [start: number, end: number]>;

export interface Written {
  bytes: Buffer;
  spans: Spans;
}

/** Before Node 24, `Buffer.write` silently writes nothing if more than 2 GB of the buffer is free. */
const MAX_SPARE_BYTES = 2 ** 29;

/** A file that is written a part at a time, outside the heap. Unchanged parts are copied from its last version. */
export class Draft {
  readonly #spans: Spans = {};
  #buffer = Buffer.alloc(0);
  #length = 0;

  constructor(private readonly last?: Written) {}

  add(text: string): this {
    // No unit of UTF-16 takes more than three bytes.
    this.#length += this.#roomFor(text.length * 3).write(text, this.#length);
    return this;
  }

  /** `key` has a space in it, so it is no inherited property's name. */
  addPart(key: string, isUnchanged: boolean, write: () => string): void {
    const { last } = this;
    const start = this.#length;
    const span = isUnchanged && last?.spans[key];
    if (last && span) this.#length += last.bytes.copy(this.#roomFor(span[1] - span[0]), start, span[0], span[1]);
    else this.add(write());
    this.#spans[key] = [start, this.#length];
  }

  finish(): Written {
    return { bytes: this.#buffer.subarray(0, this.#length), spans: this.#spans };
  }

  /** The buffer grows in large steps. Memory that is never written to costs nothing. */
  #roomFor(bytes: number): Buffer {
    const needed = this.#length + bytes;
    if (needed > this.#buffer.length) {
      const larger = Buffer.allocUnsafe(Math.min(4 * Math.max(needed, 256 * 1024), needed + MAX_SPARE_BYTES));
      this.#buffer.copy(larger, 0, 0, this.#length);
      this.#buffer = larger;
    }
    return this.#buffer;
  }
}
