import { IDEMPOTENCY_ARGUMENT, type Tool } from '../catalog/model.js';
import { rateInWords } from '../catalog/rate.js';

/** What a model is told of a tool. */
export function descriptionOf(tool: Tool): string {
  const notices = [
    tool.deprecated && `Deprecated: ${tool.deprecated}`,
    tool.idempotency && `This tool needs ${IDEMPOTENCY_ARGUMENT}.`,
    tool.rate && `It takes at most ${rateInWords(tool.rate)}.`,
  ];
  return [tool.description, ...notices.filter(Boolean)].join('\n\n');
}
