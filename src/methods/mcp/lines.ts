import { MAX_REPLY_BYTES } from '../../outbound/failures.js';
import { EDGE_LENGTH } from './messages.js';

/** All that is kept of a line that is longer than a reply may be. */
export interface LongLine {
  head: string;
  tail: string;
}

/** Cuts a stream into lines, in bounded memory. */
export class Lines {
  /** The bytes of the line that has not ended yet. */
  pending = 0;
  #parts: Buffer[] = [];
  #head: string | undefined;

  /** The lines that end in `chunk`. */
  take(chunk: Buffer): (string | LongLine)[] {
    const [first, last] = [chunk.indexOf('\n'), chunk.lastIndexOf('\n')];
    if (first < 0) {
      this.#add(chunk);
      return [];
    }
    this.#add(chunk.subarray(0, first));
    const [head, text] = [this.#head, Buffer.concat(this.#parts).toString()];
    [this.#head, this.#parts, this.pending] = [undefined, [], 0];
    this.#add(chunk.subarray(last + 1));
    const whole = last > first ? chunk.toString('utf8', first + 1, last).split('\n') : [];
    return [head === undefined ? text : { head, tail: text }, ...whole];
  }

  #add(part: Buffer): void {
    this.#parts.push(part);
    this.pending += part.length;
    if (this.pending <= MAX_REPLY_BYTES) return;
    const kept = Buffer.concat(this.#parts);
    this.#head ??= kept.toString('utf8', 0, EDGE_LENGTH);
    this.#parts = [Buffer.from(kept.subarray(-EDGE_LENGTH))];
  }
}
