/** A value that its field cannot hold. */
export class ProtoValueError extends Error {
  constructor(
    readonly path: readonly (string | number)[],
    reason: string,
  ) {
    super(reason);
  }
}

export interface IntegerRange {
  least: bigint;
  most: bigint;
  /** JSON holds it as a string, since a number would round it. */
  isLong: boolean;
}

export function rangeOf(type: string): IntegerRange | undefined {
  const [, kind, bits] = /^(u?int|sint|s?fixed)(32|64)$/.exec(type) ?? [];
  if (bits === undefined) return undefined;
  const size = 2n ** BigInt(bits);
  const least = kind === 'uint' || kind === 'fixed' ? 0n : -size / 2n;
  return { least, most: least + size - 1n, isLong: bits === '64' };
}

/** A scalar as protobufjs writes it. Left to itself, the library would wrap, truncate or coerce what does not fit. */
export function toScalar(type: string, value: unknown, path: ProtoValueError['path']): unknown {
  const range = rangeOf(type);
  if (range) {
    const isWhole = typeof value === 'string' ? /^-?\d{1,20}$/.test(value) : Number.isSafeInteger(value);
    const whole = isWhole ? BigInt(value as string | number) : undefined;
    if (whole === undefined || whole < range.least || whole > range.most)
      throw new ProtoValueError(
        path,
        `it must be an integer from ${range.least} to ${range.most}${range.isLong ? ', as a string' : ''}`,
      );
    return range.isLong ? String(whole) : Number(whole);
  }
  if (type === 'bool') {
    if (typeof value !== 'boolean') throw new ProtoValueError(path, 'it must be true or false');
    return value;
  }
  if (type === 'string') {
    if (typeof value !== 'string' || !value.isWellFormed()) throw new ProtoValueError(path, 'it must be Unicode text');
    return value;
  }
  if (type === 'bytes') {
    if (typeof value !== 'string' || !isBase64(value)) throw new ProtoValueError(path, 'it must be base64');
    return Buffer.from(value, 'base64');
  }
  if (value === 'NaN' || value === 'Infinity' || value === '-Infinity') return Number(value);
  if (typeof value !== 'number' || !Number.isFinite(value) || (type === 'float' && !fitsFloat(value)))
    throw new ProtoValueError(
      path,
      `it must be a number that a ${type} can hold${type === 'float' ? ', of about 7 digits' : ''}`,
    );
  return value;
}

/** Whether it is a float, or comes back from one as it is. */
function fitsFloat(value: number): boolean {
  const float = Math.fround(value);
  return float === value || fromScalar('float', float) === value;
}

function isBase64(text: string): boolean {
  return /^[\w+/-]*={0,2}$/.test(text) && (text.endsWith('=') ? text.length % 4 === 0 : text.length % 4 !== 1);
}

export function fromScalar(type: string, value: unknown): unknown {
  if (rangeOf(type)?.isLong) return String(value);
  if (type === 'bytes') return Buffer.from(value as Uint8Array).toString('base64');
  if (typeof value !== 'number') return value;
  if (!Number.isFinite(value)) return String(value);
  if (type !== 'float') return value;
  // The shortest decimal that is the same float: 0.1, and not 0.10000000149011612.
  return (
    [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits))).find((it) => Math.fround(it) === value) ?? value
  );
}
