import { Draft, type Written } from './draft.js';

const WIDTH = 120;

/** Stands for a value in a document. It is not made if its text can be copied from the file's last version. */
export class Part {
  #value: unknown;

  constructor(
    readonly key: string,
    readonly isUnchanged: boolean,
    private readonly make: () => unknown,
  ) {}

  get isMade(): boolean {
    return this.#value !== undefined;
  }

  get value(): unknown {
    this.#value ??= this.make();
    return this.#value;
  }
}

/** Plain data as JSON for a person to review: indented, with each list or object that fits a line on one. */
export function readableJson(data: object, draft = new Draft()): Written {
  writeParts(draft, data, '', WIDTH);
  return draft.add('\n').finish();
}

/** The same for an export, a tool at a time: with shared schemas in each, it can be very large. */
export function readableList(items: Iterable<object>, draft = new Draft()): Written {
  let isEmpty = true;
  for (const item of items) {
    writeParts(draft.add(isEmpty ? '[\n  ' : ',\n  '), item, '  ', WIDTH - 3, item instanceof Part);
    isEmpty = false;
  }
  return draft.add(isEmpty ? '[]\n' : '\n]\n').finish();
}

function hasPart(value: unknown): boolean {
  return value instanceof Part || (typeof value === 'object' && value !== null && Object.values(value).some(hasPart));
}

function writeParts(draft: Draft, value: unknown, indent: string, room: number, isSplit = hasPart(value)): void {
  if (value instanceof Part) draft.addPart(value.key, value.isUnchanged, () => written(value.value, indent, room));
  else if (!isSplit || roomAfter(value, room) >= 0) draft.add(written(value, indent, room));
  else {
    const isList = Array.isArray(value);
    const inner = `${indent}  `;
    let before = isList ? '[' : '{';
    for (const [key, member] of Object.entries(value as object)) {
      if (member === undefined) continue;
      const label = isList ? '' : `${quoted(key)}: `;
      writeParts(draft.add(`${before}\n${inner}${label}`), member, inner, WIDTH - inner.length - label.length - 1);
      before = ',';
    }
    draft.add(`\n${indent}${isList ? ']' : '}'}`);
  }
}

/** Most text needs no escapes, and finding that out costs less than a call of `stringify`. */
const quoted = (text: string): string => (/[^ !#-[\]-~]/.test(text) ? JSON.stringify(text) : `"${text}"`);

function written(value: unknown, indent: string, room: number): string {
  if (typeof value === 'string') return quoted(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (value instanceof Part) return written(value.value, indent, room);
  const isList = Array.isArray(value);
  const fits = room === Number.POSITIVE_INFINITY || roomAfter(value, room) >= 0;
  const inner = fits ? '' : `${indent}  `;
  const gap = fits ? ' ' : `\n${inner}`;
  let members = '';
  for (const key of Object.keys(value)) {
    const member = value[key as keyof object];
    if (member === undefined) continue;
    const label = isList ? '' : `${quoted(key)}: `;
    const left = fits ? Number.POSITIVE_INFINITY : WIDTH - inner.length - label.length - 1;
    members += (members && `,${gap}`) + label + written(member, inner, left);
  }
  const [start, end] = !members || (fits && isList) ? ['', ''] : [gap, fits ? ' ' : `\n${indent}`];
  return isList ? `[${start}${members}${end}]` : `{${start}${members}${end}}`;
}

/** What is left of `room` with the value on one line, escapes aside. It stops counting once that is less than nothing. */
function roomAfter(value: unknown, room: number): number {
  if (typeof value === 'string') return room - value.length - 2;
  if (typeof value !== 'object' || value === null) return room - String(value).length;
  if (value instanceof Part) return roomAfter(value.value, room);
  const isList = Array.isArray(value);
  let left = room - (isList ? 0 : 2);
  for (const key in value) {
    const member = value[key as keyof object];
    if (member !== undefined) left = roomAfter(member, left - 2 - (isList ? 0 : key.length + 4));
    if (left < 0) break;
  }
  return left;
}
