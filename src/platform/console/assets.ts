// They are the same for every project, so they need no session.
import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { Hono } from 'hono';
import { accepts } from 'hono/accepts';
import { etag } from 'hono/etag';
import { packageFile } from '../../base/package-files.js';
import type { Env } from '../people/app.js';

const TYPES = { 'app.js': 'text/javascript; charset=utf-8', 'app.css': 'text/css; charset=utf-8' };

async function load(name: string) {
  const plain = await readFile(join(packageFile('console'), name));
  // The tag is weak, since it stands for both encodings.
  return { plain, gzipped: await promisify(gzip)(plain), tag: `W/"${hash('sha256', plain, 'base64url')}"` };
}

export const assets = new Hono<Env>();

for (const [name, type] of Object.entries(TYPES)) {
  let asset: Awaited<ReturnType<typeof load>> | undefined;
  assets.get(`/${name}`, etag(), async (c) => {
    asset ??= await load(name);
    // A fetch host does its own compressing. Next.js drops a handler's Content-Encoding, and would compress twice.
    const supports = c.env.exchange.native[0] instanceof Request ? [] : ['gzip'];
    const isGzipped = accepts(c, { header: 'Accept-Encoding', supports, default: 'identity' }) === 'gzip';
    return c.body(isGzipped ? asset.gzipped : asset.plain, 200, {
      'content-type': type,
      ...(isGzipped && { 'content-encoding': 'gzip' }),
      etag: asset.tag,
      vary: 'accept-encoding',
      'cache-control': 'no-cache',
      'x-content-type-options': 'nosniff',
    });
  });
}
