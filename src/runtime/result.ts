import { Failure } from '../base/failures.js';
import { JsonWriteError, MAX_RESULT_BYTES, toJsonData, tooLarge } from '../base/json-data.js';
import type { Tool } from '../catalog/model.js';
import { type Block, blocksOf, lengthOfBlocks, type WithContent } from './content.js';
import type { Context } from './context.js';

export interface SerializedResult {
  /** What parsing `json` gives. */
  data: unknown;
  json: string;
  blocks?: Block[];
}

/** The one place where a result becomes JSON: whole and unchanged, or not at all. */
export function writeResult(
  value: unknown,
  content: WithContent<unknown> | undefined,
  tool: Tool,
  context: Context<unknown>,
): SerializedResult {
  try {
    const room = MAX_RESULT_BYTES - (content ? lengthOfBlocks(content) : 0);
    const data = toJsonData(value);
    const json = JSON.stringify(data);
    // No character takes more than three bytes.
    if (json.length * 3 > room && Buffer.byteLength(json) > room) throw tooLarge();
    return { data, json, blocks: content && blocksOf(content, tool.trusted === true) };
  } catch (error) {
    if (!(error instanceof JsonWriteError)) throw error;
    const message = `The ${error.describe('result')}.`;
    if (error.kind === 'value') throw new Error(message);
    context.log.warn(message);
    throw new Failure(
      'upstream_error',
      error.kind === 'size' && tool.class === 'read' ? `${message} Ask for less.` : message,
    );
  }
}
