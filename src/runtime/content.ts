import { fence } from './fence.js';

/** One of MCP's content blocks. */
export type Block =
  | { type: 'image' | 'audio'; data: string; mimeType: string }
  | { type: 'resource'; resource: { uri: string; mimeType: string } & ({ text: string } | { blob: string }) };

const BLOCKS = Symbol.for('toolc.content');

/** A result with blocks beside it. */
export interface WithContent<Result> {
  readonly result: Result;
  readonly [BLOCKS]: readonly Block[];
}

/** What a handler returns to send images, audio or resources along with its result. */
export function withContent<Result>(result: Result, ...blocks: Block[]): WithContent<Result> {
  return { result, [BLOCKS]: blocks };
}

/** `data` is the bytes, or base64 text of them. */
export function image(data: Uint8Array | string, mimeType: string): Block {
  return { type: 'image', data: base64(data), mimeType: mediaType(mimeType) };
}

/** `data` is the bytes, or base64 text of them. */
export function audio(data: Uint8Array | string, mimeType: string): Block {
  return { type: 'audio', data: base64(data), mimeType: mediaType(mimeType) };
}

/** A document: text, or bytes. Bytes of a textual type are sent as text, so that they are fenced too. */
export function resource(uri: string, content: string | Uint8Array, mimeType = 'text/plain'): Block {
  const isText = typeof content === 'string' || /^text\/|[/+](json|xml|yaml)$/i.test(mediaType(mimeType));
  const body = isText ? { text: Buffer.from(content).toString() } : { blob: base64(content) };
  return {
    type: 'resource',
    resource: { uri: uri.replace(/[^!#-;=?-~]+/g, encodeURIComponent), mimeType: mediaType(mimeType), ...body },
  };
}

function base64(data: Uint8Array | string): string {
  return (typeof data === 'string' ? Buffer.from(data, 'base64') : Buffer.from(data)).toString('base64');
}

/** Only the type itself is kept: it often comes from outside, and is shown to a model unfenced. */
function mediaType(text: string): string {
  return /^[\w.+-]{1,127}\/[\w.+-]{1,127}/.exec(text)?.[0] ?? 'application/octet-stream';
}

export function hasContent(returned: unknown): returned is WithContent<unknown> {
  return typeof returned === 'object' && returned !== null && BLOCKS in returned;
}

/** The blocks as they are sent. */
export function blocksOf(returned: WithContent<unknown>, isTrusted: boolean): Block[] {
  return returned[BLOCKS].map((block) => {
    if (isTrusted || block.type !== 'resource' || !('text' in block.resource)) return block;
    return { ...block, resource: { ...block.resource, text: fence(JSON.stringify(block.resource.text)) } };
  });
}
