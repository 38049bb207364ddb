import type { Surface } from '../../runtime/gate.js';
import { textForModel } from '../../runtime/results/index.js';
import type { Success } from '../../runtime/served-tool.js';

/** The `data` member of the answer to a call, as JSON text. */
export function dataMember(success: Success, surface: Surface): string {
  const { tool, json } = success;
  if (surface !== 'agent') return `"data":${json}${blocksMember(success)}`;
  const text = JSON.stringify(textForModel(success));
  return `"data":{"name":"${tool.name}","result":${json},"result_text":${text},"untrusted":${!tool.trusted}${blocksMember(success)}}`;
}

export function blocksMember(success: Success): string {
  return success.blocks ? `,"content":${JSON.stringify(success.blocks)}` : '';
}
