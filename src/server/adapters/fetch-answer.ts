import { SMALL_BYTES } from '../../limits/limits.js';
import { idleTimeoutMs } from './bind.js';

/** Hosts read a part or two ahead of their client, so a part is all that goes uncounted. */
const MAX_PART = 256 * 1024;

/** The body of a long or unfinished answer. It is handed over as the host asks for it, which shows when it has left. */
export class AnswerBody {
  readonly stream: ReadableStream<Uint8Array>;
  readonly #parts: Uint8Array[] = [];
  #unread = 0;
  #isWhole = false;
  #isAsked = false;
  #isOver = false;
  #controller!: ReadableStreamDefaultController<Uint8Array>;
  /** A host may drop an answer without cancelling it. */
  readonly #stalled = setTimeout(() => this.#isAsked || this.destroy(), idleTimeoutMs()).unref();

  /** `onOver` is told once, when all has been read or no more will be. */
  constructor(private readonly onOver: () => void) {
    this.stream = new ReadableStream(
      {
        start: (controller) => {
          this.#controller = controller;
        },
        pull: () => {
          this.#isAsked = true;
          this.#handOver();
        },
        cancel: () => this.#finish(),
      },
      { highWaterMark: 0 },
    );
  }

  offer(text: string): void {
    if (this.#unread < SMALL_BYTES) this.#add([text]);
  }

  end(...parts: (string | Uint8Array | undefined)[]): void {
    this.#isWhole = true;
    this.#add(parts);
  }

  destroy(): void {
    if (!this.#isOver) this.#controller.error(new Error('The answer was broken off.'));
    this.#finish();
  }

  #add(parts: (string | Uint8Array | undefined)[]): void {
    if (this.#isOver) return;
    for (const part of parts) {
      const bytes = typeof part === 'string' ? Buffer.from(part) : (part ?? Buffer.alloc(0));
      for (let at = 0; at < bytes.length; at += MAX_PART) this.#parts.push(bytes.subarray(at, at + MAX_PART));
      this.#unread += bytes.length;
    }
    if (this.#isAsked) this.#handOver();
  }

  #handOver(): void {
    const part = this.#parts.shift();
    if (part) {
      this.#unread -= part.length;
      this.#isAsked = false;
      this.#stalled.refresh();
      this.#controller.enqueue(part);
    } else if (this.#isWhole) {
      this.#controller.close();
      this.#finish();
    }
  }

  #finish(): void {
    if (this.#isOver) return;
    this.#isOver = true;
    this.#parts.length = 0;
    clearTimeout(this.#stalled);
    this.onOver();
  }
}
