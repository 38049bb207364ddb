import type { Scrubber } from '../outbound/scrubber.js';
import { type Block, resource } from './content.js';

const URI = 'toolc:errors';
export const ERRORS_HEADING = '\nParts of this result are missing, for these errors:\n';

/** The errors that came with partial data travel beside the result, which so keeps the shape that `output` promises. */
export function errorsBlock(errors: unknown[], scrubber: Scrubber): Block {
  return resource(URI, scrubber.scrubJson(JSON.stringify({ errors })), 'application/json');
}

export function errorsOf(blocks: Block[] | undefined): string | undefined {
  const block = blocks?.[0];
  return block?.type === 'resource' && block.resource.uri === URI && 'text' in block.resource
    ? block.resource.text
    : undefined;
}

/** For a model that is given only a result's text, and would take a field that failed for one that is empty. */
export function errorsText({ blocks }: { blocks?: Block[] }): string {
  const errors = errorsOf(blocks);
  return errors === undefined ? '' : ERRORS_HEADING + errors;
}
