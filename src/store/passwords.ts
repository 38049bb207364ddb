import { randomBytes, type ScryptOptions, scrypt, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';

/** One of OWASP's settings for scrypt: 16 MB and some 200 ms. A hash names its own, so these can be raised. */
const COST = { N: 2 ** 14, r: 8, p: 5 };

/** The same accented letter can be typed in two ways. */
const derive = (password: string, salt: string, cost: ScryptOptions): Promise<Buffer> =>
  promisify<string, string, number, ScryptOptions, Buffer>(scrypt)(password.normalize('NFKC'), salt, 32, {
    ...cost,
    maxmem: 2 ** 28,
  });

export const MIN_PASSWORD_LENGTH = 12;
export const PASSWORD_RULE = `A password is one line of ${MIN_PASSWORD_LENGTH} to 1,000 characters.`;

export function isValidPassword(password: string): boolean {
  return password.length <= 1000 && [...password].length >= MIN_PASSWORD_LENGTH && !/[\r\n]/.test(password);
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString('base64url');
  const digest = await derive(password, salt, COST);
  return ['scrypt', COST.N, COST.r, COST.p, salt, digest.toString('base64url')].join('$');
}

/** Takes as long without a hash, so that the time does not tell who has an account. */
export async function isPassword(password: string, stored: string | undefined): Promise<boolean> {
  const [, N = COST.N, r = COST.r, p = COST.p, salt = '', digest] = stored?.split('$') ?? [];
  const derived = await derive(password, salt, { N: Number(N), r: Number(r), p: Number(p) });
  return digest !== undefined && timingSafeEqual(derived, Buffer.from(digest, 'base64url'));
}
