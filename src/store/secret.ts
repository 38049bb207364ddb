import { createCipheriv, createDecipheriv, randomBytes, randomUUID, scrypt } from 'node:crypto';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** The server's secret is missing, or is not the one that something was sealed with. */
export class SecretUnavailable extends Error {
  override name = 'SecretUnavailable';
}

const randomSecret = (): string => randomBytes(32).toString('base64url');

/** What encrypts and signs: `TOOLC_SECRET`, or else what the store has in its place. */
export class Secret {
  readonly #keys = new Map<string, Promise<Buffer>>();

  private constructor(private readonly otherwise: () => Promise<string>) {}

  /** Replicas must agree on it, and in their database it would protect nothing. */
  static fromEnvironment(): Secret {
    return new Secret(() =>
      Promise.reject(new SecretUnavailable('The server needs TOOLC_SECRET for this, and it is not set.')),
    );
  }

  static inFolder(dir: string): Secret {
    return new Secret(() => keptIn(dir));
  }

  static random(): Secret {
    const text = randomSecret();
    return new Secret(async () => text);
  }

  /** A key for one purpose. It is slow to derive, since the secret may be a phrase that someone made up. */
  key(purpose: string): Promise<Buffer> {
    const derive = async () =>
      promisify(scrypt)(process.env.TOOLC_SECRET || (await this.otherwise()), `toolc ${purpose}`, 32);
    const key = this.#keys.get(purpose) ?? (derive() as Promise<Buffer>);
    this.#keys.set(purpose, key);
    key.catch(() => this.#keys.delete(purpose));
    return key;
  }

  /** Encrypts a JSON value. It opens only with the same `context`, so it cannot be moved to another record. */
  async seal(value: unknown, context: string): Promise<string> {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, await this.key('sealing'), nonce).setAAD(Buffer.from(context));
    return Buffer.concat([nonce, cipher.update(JSON.stringify(value)), cipher.final(), cipher.getAuthTag()]).toString(
      'base64url',
    );
  }

  async open(sealed: string, context: string): Promise<unknown> {
    const bytes = Buffer.from(sealed, 'base64url');
    const decipher = createDecipheriv(CIPHER, await this.key('sealing'), bytes.subarray(0, NONCE_BYTES));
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
}

/** A link appears whole and replaces nothing, so processes that start together all read the first one's secret. */
async function keptIn(dir: string): Promise<string> {
  const file = join(dir, 'secret');
  const draft = `${file}.${randomUUID()}`;
  const read = async () => (await readFile(file, 'utf8')).trim();
  return read().catch(async () => {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    await writeFile(draft, randomSecret(), { mode: 0o600, flush: true });
    await link(draft, file).catch(() => {});
    await rm(draft);
    return read();
  });
}
