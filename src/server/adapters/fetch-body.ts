import type { Failure } from '../../base/failures.js';
import type { Lease } from '../../limits/lease.js';
import { SMALL_BYTES } from '../../limits/limits.js';
import { CUT_SHORT, tooLarge } from '../http/body.js';

/** Reads a body once its caller has room for it, and gives it in the caller's turn to parse. */
export async function readBody(request: Request, limit: number, lease: Lease | undefined): Promise<Buffer | Failure> {
  const declared = Number(request.headers.get('content-length') ?? Number.NaN);
  if (declared > limit) return tooLarge(limit);
  if (request.bodyUsed)
    throw new Error("The request's body was read before toolc got it. Have middleware read request.clone() instead.");
  try {
    // Hosts give a whole body without making a stream, which would cost more than the rest of a quick call.
    if (!(declared < SMALL_BYTES)) return await readInParts(request, declared || limit, limit, lease);
    const bytes = Buffer.from(await request.arrayBuffer());
    return bytes.length > limit ? tooLarge(limit) : bytes;
  } catch {
    return CUT_SHORT;
  }
}

async function readInParts(request: Request, most: number, limit: number, lease?: Lease): Promise<Buffer | Failure> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling would have some hosts drop the connection before the refusal is sent.
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    const wasSmall = size < SMALL_BYTES;
    size += chunk.length;
    if (size > limit) return tooLarge(limit);
    chunks.push(chunk);
    // Room is taken for all of it at once: bodies that each held a part could only end one at a time.
    const refusal = wasSmall && size >= SMALL_BYTES && (await lease?.roomForBody(most));
    if (refusal) return refusal;
  }
  return (size >= SMALL_BYTES && (await lease?.turnToParse(chunks))) || Buffer.concat(chunks);
}
