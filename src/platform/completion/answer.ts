import { Failure } from '../../base/failures.js';
import type { Catalog } from '../../catalog/model.js';
import type { FeatureRequest } from '../../server/mcp/feature.js';
import { invalidParams, type Reply } from '../../server/mcp/json-rpc.js';
import { failureReply } from '../../server/mcp/resource-contents.js';
import { type Completion, complete, NO_VALUES } from './completion.js';

export async function answer(catalog: Catalog, request: FeatureRequest): Promise<Reply | undefined> {
  const { id, era, params, peer, replies, calls } = request;
  const reply = (completion: Completion) => replies.result(id, era, { completion });
  const found = complete(catalog, peer.caller, params);
  if (found instanceof Failure) return invalidParams(id, found.message);
  if ('values' in found) return reply(found);
  return calls.read(request, found.tool, found.arguments, (outcome) => {
    if (!(outcome instanceof Failure)) return reply(found.finish(JSON.parse(outcome.json)));
    // Text that is half typed is often not yet valid, and another argument may still be blank.
    return outcome.code === 'unprocessable' ? reply(NO_VALUES) : failureReply(id, outcome);
  });
}
