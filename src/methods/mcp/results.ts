import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { isObject } from '../../base/json.js';
import { parseKeepingDigits } from '../../base/json-text.js';
import type { Attachment } from '../execution.js';

export function textIn({ content }: CallToolResult): string | undefined {
  const texts = content.flatMap((block) => (block.type === 'text' ? block.text : []));
  return texts.length > 0 ? texts.join('\n') : undefined;
}

function parsed(text: string): unknown {
  try {
    return parseKeepingDigits(text);
  } catch {
    return text;
  }
}

/** The structured content, or else the text. Text is read as JSON only for a tool that says what shape it has. */
export function valueIn(result: CallToolResult, isShaped: boolean): unknown {
  if (result.structuredContent !== undefined) return result.structuredContent;
  const text = textIn(result);
  if (text === undefined) return null;
  return isShaped ? parsed(text) : text;
}

/** The blocks that the value does not hold. A block's address is shown unfenced, so the server's go in a block that is fenced. */
export function attachmentsOf({ content, structuredContent }: CallToolResult): Attachment[] {
  const links: object[] = [];
  const attachments = content.flatMap((block: ContentBlock, index): Attachment | [] => {
    const uri = `toolc:content/${index}`;
    if (block.type === 'text')
      return structuredContent === undefined || repeats(block.text, structuredContent)
        ? []
        : { type: 'resource', uri, content: block.text, mimeType: 'text/plain' };
    if (block.type === 'resource_link') {
      const { type, _meta, annotations, icons, ...link } = block;
      links.push(link);
      return [];
    }
    if (block.type !== 'resource')
      return { type: block.type, uri, content: Buffer.from(block.data, 'base64'), mimeType: block.mimeType };
    const { resource } = block;
    links.push({ uri: resource.uri, block: uri });
    const [body, usual] =
      'text' in resource
        ? [resource.text, 'text/plain']
        : [Buffer.from(resource.blob, 'base64'), 'application/octet-stream'];
    return { type: 'resource', uri, content: body, mimeType: resource.mimeType ?? usual };
  });
  if (links.length > 0)
    attachments.push({
      type: 'resource',
      uri: 'toolc:links',
      content: JSON.stringify(links),
      mimeType: 'application/json',
    });
  return attachments;
}

/** For older clients, servers repeat structured content as text: all of it, or the one value that it wraps. */
function repeats(text: string, structured: unknown): boolean {
  const candidates = [structured, ...(isObject(structured) ? Object.values(structured) : [])];
  if (candidates.includes(text)) return true;
  const value = parsed(text);
  return candidates.some((it) => isDeepStrictEqual(it, value));
}
