import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { Failure } from '../../base/failures.js';
import { getOwn } from '../../base/json.js';
import type { Exchange } from '../../server/exchange.js';

const TYPES: Record<string, string> = {
  'app.js': 'text/javascript; charset=utf-8',
  'app.css': 'text/css; charset=utf-8',
};

const TAKES_GZIP = /\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))/i;

const loaded = new Map<string, { plain: Buffer; gzipped: Buffer; etag: string }>();

async function load(name: string) {
  // In a built server this module is part of server.js, and the assets are still in the package.
  const plain = await readFile(new URL(`dist/console/${name}`, import.meta.resolve('toolc/package.json')));
  const asset = { plain, gzipped: await promisify(gzip)(plain), etag: `"${hash('sha256', plain, 'base64url')}"` };
  loaded.set(name, asset);
  return asset;
}

/** They are the same for every project, so they need no session. */
export async function sendAsset(exchange: Exchange, name: string): Promise<void> {
  const type = getOwn(TYPES, name);
  if (!type) return exchange.fail(new Failure('not_found', 'There is no such file.'));
  const { plain, gzipped, etag } = loaded.get(name) ?? (await load(name));
  const { 'if-none-match': held = '', 'accept-encoding': accepted = '' } = exchange.request.headers;
  // The tag is weak, since it stands for both encodings.
  exchange.headers.push('etag', `W/${etag}`, 'vary', 'accept-encoding');
  exchange.headers.push('cache-control', 'no-cache', 'x-content-type-options', 'nosniff');
  if (held.includes(etag)) return void exchange.begin(304).end();
  const bytes = TAKES_GZIP.test(String(accepted)) ? gzipped : plain;
  if (bytes === gzipped) exchange.headers.push('content-encoding', 'gzip');
  exchange.begin(200, 'content-type', type, 'content-length', String(bytes.length)).end(bytes);
}
