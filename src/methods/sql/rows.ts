import { Failure } from '../../base/failures.js';
import { type JsonObject, setOwn } from '../../base/json.js';
import { MAX_REPLY_BYTES, tooLarge } from '../../outbound/failures.js';

export interface Result {
  rows: JsonObject[];
  changed?: number;
  truncated?: true;
}

/** Keeps the first rows of a statement, as far as the limits on their number and size allow. */
export class Rows<Cell> {
  isTruncated = false;
  bytes = 0;
  readonly #kept: Cell[][] = [];
  /** Each row repeats the names, with their quotes and commas. */
  readonly #overhead: number;

  constructor(
    private readonly columns: string[],
    private readonly maxRows: number,
  ) {
    this.#overhead = columns.reduce((sum, name) => sum + name.length + 4, 2);
  }

  add(row: Cell[], bytes: number): void {
    const total = this.bytes + bytes + this.#overhead;
    this.isTruncated ||= this.#kept.length === this.maxRows || total > MAX_REPLY_BYTES;
    if (this.isTruncated) return;
    this.bytes = total;
    this.#kept.push(row);
  }

  toResult(decode: (cell: Cell, column: number) => unknown, changed?: number): Result {
    const { columns, isTruncated } = this;
    const repeated = columns.find((name, index) => columns.indexOf(name) < index);
    if (repeated !== undefined)
      throw new Failure('upstream_error', 'Two columns have the same name. The statement must rename one with "as".', {
        outside: repeated,
      });
    // No rows would read as "there are none".
    if (isTruncated && this.#kept.length === 0) throw tooLarge();
    const rows = this.#kept.map((cells) => {
      const row: JsonObject = {};
      for (let index = 0; index < columns.length; index++)
        setOwn<unknown>(row, columns[index] as string, decode(cells[index] as Cell, index));
      return row;
    });
    return { rows, ...(changed !== undefined && { changed }), ...(isTruncated && { truncated: true }) };
  }
}
