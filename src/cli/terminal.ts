/** Text from a file must not move a terminal's cursor or start a line that CI takes for a command. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

/** Rows in aligned columns. */
export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map(printable));
  const widths = cells.reduce<number[]>((most, row) => row.map((cell, i) => Math.max(most[i] ?? 0, cell.length)), []);
  return cells
    .map(
      (row) =>
        `${row
          .map((cell, i) => cell.padEnd(widths[i] ?? 0))
          .join('  ')
          .trimEnd()}\n`,
    )
    .join('');
}

/** What a `list` command prints: its items as JSON, or else their rows under a heading. */
export function printList(format: 'text' | 'json', items: object[], heading: string[], rows: string[][]): void {
  process.stdout.write(format === 'json' ? `${JSON.stringify(items, null, 2)}\n` : table([heading, ...rows]));
}

export const isoTime = (time: number | null): string | null => (time === null ? null : new Date(time).toISOString());
