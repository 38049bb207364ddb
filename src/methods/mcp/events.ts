import { StringDecoder } from 'node:string_decoder';

/** Reads a stream of server-sent events as it arrives. */
export class Events {
  /** Where a stream that was cut off can be taken up again, and how long to wait before that. */
  lastId: string | undefined;
  retryMs = 1000;
  #decoder = new StringDecoder();
  #id: string | undefined;
  #line = '';
  #data: string[] = [];
  #endsInReturn = false;

  /** Forgets the event that the last stream left unfinished. */
  restart(): void {
    [this.#decoder, this.#line, this.#data, this.#id] = [new StringDecoder(), '', [], this.lastId];
  }

  /** The data of each event that ends in `chunk`. */
  take(chunk: Buffer): string[] {
    const text = this.#decoder.write(chunk);
    const lines = (this.#endsInReturn ? text.replace(/^\n/, '') : text).split(/\r\n?|\n/);
    this.#endsInReturn = text.endsWith('\r');
    lines[0] = this.#line + lines[0];
    this.#line = lines.pop() as string;
    const ended: string[] = [];
    for (const line of lines) {
      const [prefix = '', field] = /^\uFEFF?(data|id|retry): ?/.exec(line) ?? [];
      const value = line.slice(prefix.length);
      if (line === '') ended.push(this.#data.splice(0).join('\n'));
      else if (field === 'data') this.#data.push(value);
      else if (field === 'id') this.#id = value;
      else if (field === 'retry' && /^\d{1,9}$/.test(value)) this.retryMs = Number(value);
      if (line === '') this.lastId = this.#id;
    }
    return ended.filter(Boolean);
  }
}
