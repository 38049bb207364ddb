import { createCipheriv, createDecipheriv, randomBytes, randomUUID, scrypt } from 'node:crypto';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { newSecret } from '../base/ids.js';
import { secretIn } from './location.js';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** The server's secret is missing, or is not the one that something was sealed with. */
export class SecretUnavailable extends Error {
  override name = 'SecretUnavailable';
}

/** Encrypts with `TOOLC_SECRET`, or else with what the store has in its place. */
export class Cipher {
  #derived: Promise<Buffer> | undefined;

  private constructor(private readonly otherwise: () => Promise<string>) {}

  /** Replicas must agree on it, and in their database it would protect nothing. */
  static fromEnvironment(): Cipher {
    return new Cipher(() =>
      Promise.reject(new SecretUnavailable('The server needs TOOLC_SECRET for this, and it is not set.')),
    );
  }

  static inFolder(dir: string): Cipher {
    return new Cipher(() => keptIn(dir));
  }

  static random(): Cipher {
    const text = newSecret();
    return new Cipher(async () => text);
  }

  /** Encrypts a JSON value. It opens only with the same `context`, so it cannot be moved to another record. */
  async seal(value: unknown, context: string): Promise<string> {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, await this.#key(), nonce).setAAD(Buffer.from(context));
    return Buffer.concat([nonce, cipher.update(JSON.stringify(value)), cipher.final(), cipher.getAuthTag()]).toString(
      'base64url',
    );
  }

  async open(sealed: string, context: string): Promise<unknown> {
    const bytes = Buffer.from(sealed, 'base64url');
    const decipher = createDecipheriv(CIPHER, await this.#key(), bytes.subarray(0, NONCE_BYTES));
    decipher.setAAD(Buffer.from(context)).setAuthTag(bytes.subarray(-TAG_BYTES));
    try {
      return JSON.parse(
        String(Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()])),
      );
    } catch {
      throw new SecretUnavailable(
        'A stored secret was encrypted with another TOOLC_SECRET. Restore that, or send the secret again.',
      );
    }
  }

  /** It is slow to derive, since the secret may be a phrase that someone made up. */
  #key(): Promise<Buffer> {
    const derive = async () =>
      promisify(scrypt)(process.env.TOOLC_SECRET || (await this.otherwise()), 'toolc sealing', 32);
    this.#derived ??= (derive() as Promise<Buffer>).catch((error) => {
      this.#derived = undefined;
      throw error;
    });
    return this.#derived;
  }
}

/** A link appears whole and replaces nothing, so processes that start together all read the first one's secret. */
async function keptIn(dir: string): Promise<string> {
  const file = secretIn(dir);
  const draft = `${file}.${randomUUID()}`;
  const read = async () => (await readFile(file, 'utf8')).trim();
  return read().catch(async () => {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    await writeFile(draft, newSecret(), { mode: 0o600, flush: true });
    await link(draft, file).catch(() => {});
    await rm(draft);
    return read();
  });
}
