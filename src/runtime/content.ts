import { isUtf8 } from 'node:buffer';
import { isTextType } from '../base/media-types.js';
import { fence } from './fence.js';

export type ResourceContents = { uri: string; mimeType: string } & ({ text: string } | { blob: string });

/** One of MCP's content blocks. */
export type Block =
  | { type: 'image' | 'audio'; data: string; mimeType: string }
  | { type: 'resource'; resource: ResourceContents }
  | { type: 'resource_link'; uri: string; name: string; mimeType?: string; size?: number };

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

/** A document: text, or bytes. UTF-8 of a textual type is sent as text, so that it is fenced too. */
export function resource(uri: string, content: string | Uint8Array, mimeType = 'text/plain'): Block {
  const isText = typeof content === 'string' || (isTextType(mediaType(mimeType)) && isUtf8(content));
  const body = isText
    ? { text: typeof content === 'string' ? content : Buffer.from(content).toString() }
    : { blob: base64(content) };
  return {
    type: 'resource',
    resource: { uri: uri.replace(/[^!#-;=?-~]+/g, encodeURIComponent), mimeType: mediaType(mimeType), ...body },
  };
}

function base64(data: Uint8Array | string): string {
  // Node would skip what is not base64, such as the start of a data: URL, and decode the rest to other bytes.
  if (typeof data === 'string' && /[^\w+/=\s-]|=[\w+/-]/.test(data))
    throw new TypeError('The text of a block is not base64.');
  return (typeof data === 'string' ? Buffer.from(data, 'base64') : Buffer.from(data)).toString('base64');
}

/** Only the type itself is kept: it often comes from outside, and is shown to a model unfenced. */
export function mediaType(text: string): string {
  return /^[\w.+-]{1,127}\/[\w.+-]{1,127}/.exec(text)?.[0] ?? 'application/octet-stream';
}

export function hasContent(returned: unknown): returned is WithContent<unknown> {
  return typeof returned === 'object' && returned !== null && BLOCKS in returned;
}

/** The characters that the blocks hold. */
export function lengthOfBlocks(returned: WithContent<unknown>): number {
  return returned[BLOCKS].reduce((sum, block) => sum + bodyOf(block).length, 0);
}

function bodyOf(block: Block): string {
  if (block.type === 'resource') return 'text' in block.resource ? block.resource.text : block.resource.blob;
  return block.type === 'resource_link' ? block.uri + block.name : block.data;
}

/** The blocks as they are sent. */
export function blocksOf(returned: WithContent<unknown>, isTrusted: boolean): Block[] {
  return returned[BLOCKS].map((block) => {
    if (isTrusted || block.type !== 'resource' || !('text' in block.resource)) return block;
    return { ...block, resource: { ...block.resource, text: fence(JSON.stringify(block.resource.text)) } };
  });
}
