// Which decimal numbers survive being read as a double and written again.

const MAX_SHORT_DIGITS = 12;

/** The significant digits and their power of ten, so that `1.50e2` and `150` look the same. */
function normalised(decimal: string): string {
  const [, whole = '', fraction = '', exponent = '0'] = /^[+-]?(\d*)\.?(\d*)(?:e(.*))?/i.exec(decimal) ?? [];
  const digits = whole + fraction;
  const start = digits.search(/[1-9]/);
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return `${digits.slice(start, end)}e${Number(exponent) + whole.length - start}`;
}

/** Whether `Number(decimal)` stands for the same number as that text. */
export function fitsDouble(decimal: string): boolean {
  const number = Number(decimal);
  const size = Math.abs(number);
  // Readers take plain digits for an exact integer, so none beyond 2^53 passes, not even one that a double holds.
  if (size > Number.MAX_SAFE_INTEGER && (size === Infinity || !/e/i.test(decimal))) return false;
  // Near the least double, fewer than 15 digits are left.
  if (decimal.length <= 15 && size > 1e-300) return true;
  if (size === 0) return !/^[^e]*[1-9]/i.test(decimal);
  const shortest = String(number);
  if (shortest === decimal) return true;
  const given = normalised(decimal);
  const least = normalised(shortest);
  if (given === least) return true;
  // C prints the double 0.1 as 0.10000000000000001. Only on a short number can that be told from a 17th digit that counts.
  return least.indexOf('e') <= MAX_SHORT_DIGITS && size < 1e12 && given === normalised(number.toPrecision(17));
}
