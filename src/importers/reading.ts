import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { SetupError } from '../catalog/setup-error.js';
import { ExecutionError } from '../executors/execution.js';
import type { ImportContext } from './imported.js';

const LARGEST_DOCUMENT = 100 * 1024 * 1024;
const PATIENCE_MS = 60_000;
const utf8 = new TextDecoder('utf-8', { fatal: true });

export const isUrl = (location: string): boolean => /^https?:\/\//i.test(location);

export function locate(reference: string, from: string): string {
  if (isUrl(from) || isUrl(reference)) return new URL(reference, isUrl(from) ? from : undefined).href;
  return resolve(dirname(from), decodeURI(reference));
}

/** Reads files, and URLs through the outbound guard. The address that a person typed is trusted, and no other. */
export function textReader(source: string, allowed: readonly string[] | undefined): ImportContext['readText'] {
  async function fetchBytes(location: string, post: Parameters<ImportContext['readText']>[1]): Promise<Uint8Array> {
    const { Outbound } = await import('../executors/outbound/client.js');
    const outbound = new Outbound(new Set(isUrl(source) ? [new URL(source).origin] : []), allowed, LARGEST_DOCUMENT);
    const reply = await outbound.request({
      url: new URL(location),
      method: post ? 'POST' : 'GET',
      headers: post ? { 'content-type': 'application/json', ...post.headers } : {},
      body: post && JSON.stringify(post.json),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (reply.status >= 300) throw new ExecutionError('upstream_error', `The server answered ${reply.status}.`);
    return reply.body;
  }
  return async (location, post) => {
    try {
      return utf8.decode(await (isUrl(location) || isUrl(source) ? fetchBytes(location, post) : readFile(location)));
    } catch (error) {
      throw new SetupError(`${location} cannot be read. ${(error as Error).message}`);
    }
  };
}
