import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { Failure } from '../../catalog/failures.js';
import { getOwn } from '../../catalog/json.js';
import type { Exchange } from '../exchange.js';

const TYPES: Record<string, string> = {
  'app.js': 'text/javascript; charset=utf-8',
  'app.css': 'text/css; charset=utf-8',
};

const loaded = new Map<string, { bytes: Buffer; etag: string }>();

async function load(name: string) {
  // In a built server this module is part of server.js, and the assets are still in the package.
  const bytes = await readFile(new URL(`dist/console/${name}`, import.meta.resolve('toolc/package.json')));
  const asset = { bytes, etag: `"${hash('sha256', bytes, 'base64url')}"` };
  loaded.set(name, asset);
  return asset;
}

/** They are the same for every project, so they need no session. */
export async function sendAsset(exchange: Exchange, name: string): Promise<void> {
  const type = getOwn(TYPES, name);
  if (!type) return exchange.fail(new Failure('not_found', 'There is no such file.'));
  const { bytes, etag } = loaded.get(name) ?? (await load(name));
  exchange.headers.push('etag', etag, 'cache-control', 'no-cache', 'x-content-type-options', 'nosniff');
  if (exchange.request.headers['if-none-match']?.includes(etag)) exchange.begin(304).end();
  else exchange.begin(200, 'content-type', type, 'content-length', String(bytes.length)).end(bytes);
}
