/** Tells stderr how far a long job has come: on one line in a terminal, and on a line every few seconds in a log. */
export function progress(what: string, total: number): { advance(done: number): void; end(): void } {
  const { isTTY } = process.stderr;
  const everyMs = isTTY ? 100 : 2000;
  let last = performance.now();
  return {
    advance(done) {
      if (performance.now() - last < everyMs) return;
      last = performance.now();
      process.stderr.write(`${isTTY ? '\r' : ''}${done} of ${total} ${what}${isTTY ? '' : '\n'}`);
    },
    end() {
      if (isTTY) process.stderr.write('\r\x1b[K');
    },
  };
}
