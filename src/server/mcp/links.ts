import { isObject, valueAt } from '../../base/json.js';
import { capabilitiesOf } from './asking/round-of.js';
import type { Era, Request } from './eras.js';
import { errorReply, type Reply, URL_ELICITATION_REQUIRED, withCode } from './json-rpc.js';
import type { Peer } from './peer.js';
import type { Replies } from './replies.js';

/** A client may repeat the call as soon as it has opened the page. After this many, the model is given the link. */
const KEYS = ['link-1', 'link-2', 'link-3'];

export function opensLinks(request: Request, era: Era, peer: Peer): boolean {
  const capabilities = capabilitiesOf(request, era, peer);
  return capabilities !== undefined && isObject(valueAt(capabilities, ['elicitation', 'url']));
}

/**
 * Has the client offer its user the page that a call waits for, where the model would else be told of it.
 * The answer decides nothing: the call is repeated, and runs only if the page has been used.
 */
export async function offerLink(
  { id, method, params }: Request,
  era: Era,
  replies: Replies,
  reply: Reply | undefined,
): Promise<Reply | undefined> {
  const failure = reply?.failure;
  if (!failure || method === 'completion/complete') return reply;
  const { confirmUrl, connectUrl, verdict = 'not_done' } = failure.details;
  const url = confirmUrl ?? connectUrl;
  // A client repeats the call by itself, so nothing may have been done, and no answer to a question be lost.
  if (!url || !URL.canParse(url) || verdict !== 'not_done' || params.requestState !== undefined) return reply;
  const actions = KEYS.map((key) => valueAt(params.inputResponses, [key, 'action']));
  const last = actions.findLastIndex((it) => it !== undefined);
  const key = KEYS[last + 1];
  if (!key || (last >= 0 && actions[last] !== 'accept')) return reply;

  const need = confirmUrl ? 'A person must approve this call' : 'An account must be connected for this call';
  const message = `${need}${last < 0 ? '' : ', and that has not happened yet'}. Do so on this page, then continue.`;
  const elicitation = { mode: 'url', url, message };
  if (era === 'legacy') {
    const elicitations = [{ ...elicitation, elicitationId: crypto.randomUUID() }];
    return errorReply(200, id, URL_ELICITATION_REQUIRED, withCode(failure), { elicitations });
  }
  const { inputRequired } = await import('./asking/modern.js');
  return inputRequired(id, replies, { [key]: { method: 'elicitation/create', params: elicitation } });
}
