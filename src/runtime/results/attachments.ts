// The texts that travel beside a result, as resources. A model reads them too, so they share its limit.
import type { Block } from '../content.js';
import { fence, unfenced } from '../fence.js';
import { ERRORS_HEADING, errorsOf } from '../partial-errors.js';

export type Attachment = Block & { type: 'resource'; resource: { text: string } };

const isAttachment = (block: Block): block is Attachment => block.type === 'resource' && 'text' in block.resource;

/** Those that a model is given: MCP sends them all, and `result_text` holds only the errors of partial data. */
export function attachmentsOf(blocks: Block[], isMcp: boolean): Attachment[] {
  return isMcp
    ? blocks.filter(isAttachment)
    : blocks.slice(0, errorsOf(blocks) === undefined ? 0 : 1).filter(isAttachment);
}

export function lengthOf(attachments: Attachment[]): number {
  const heading = errorsOf(attachments) === undefined ? 0 : ERRORS_HEADING.length;
  return attachments.reduce((sum, it) => sum + it.resource.text.length, heading);
}

/** Its text as a JSON string. */
export function jsonOf({ resource }: Attachment, isTrusted: boolean): string {
  return JSON.stringify(isTrusted ? resource.text : JSON.parse(unfenced(resource.text)));
}

export function withJson(attachment: Attachment, json: string, isTrusted: boolean): Attachment {
  return { ...attachment, resource: { ...attachment.resource, text: isTrusted ? JSON.parse(json) : fence(json) } };
}
