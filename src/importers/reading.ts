import { readFile, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { SetupError } from '../base/setup-error.js';
import type { ImportContext } from './imported.js';

const MAX_DOCUMENT_BYTES = 100 * 1024 * 1024;
const TIMEOUT_MS = 60_000;
const utf8 = new TextDecoder('utf-8', { fatal: true });

export const isUrl = (location: string): boolean => /^https?:\/\//i.test(location);

export function locate(reference: string, from: string): string {
  if (isUrl(from) || isUrl(reference)) return new URL(reference, isUrl(from) ? from : undefined).href;
  return resolve(dirname(from), decodeURI(reference));
}

async function readLocal(path: string): Promise<Buffer> {
  if ((await stat(path)).size > MAX_DOCUMENT_BYTES) throw new Error('It is larger than 100 MB.');
  return readFile(path);
}

interface Reach {
  allowed: readonly string[] | undefined;
  /** The source that a person typed on this machine. Its origin is trusted, and if it is a path, files may be read. */
  typed?: string;
}

/** Reads files, and URLs through the outbound guard. */
export function readers({ allowed, typed = '' }: Reach): Pick<ImportContext, 'fetch' | 'readText'> {
  const readsFiles = typed !== '' && !isUrl(typed);
  const fetch: ImportContext['fetch'] = async (url, init) => {
    const { fetchThrough, Outbound } = await import('../outbound/client.js');
    const outbound = new Outbound(new Set(isUrl(typed) ? [new URL(typed).origin] : []), allowed, MAX_DOCUMENT_BYTES);
    return fetchThrough(outbound, url, { ...init, signal: init?.signal ?? AbortSignal.timeout(TIMEOUT_MS) });
  };
  async function download(url: string, json: unknown): Promise<ArrayBuffer> {
    const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(json) };
    const response = await fetch(url, json === undefined ? {} : post);
    if (!response.ok) throw new Error(`The server answered ${response.status}.`);
    return response.arrayBuffer();
  }
  const readText: ImportContext['readText'] = async (location, post) => {
    try {
      return utf8.decode(await (isUrl(location) || !readsFiles ? download(location, post?.json) : readLocal(location)));
    } catch (error) {
      throw new SetupError(`${location} cannot be read. ${(error as Error).message}`);
    }
  };
  return { fetch, readText };
}
