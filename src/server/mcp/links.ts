import { isObject, valueAt } from '../../base/json.js';
import type { Request } from './eras.js';
import type { Reply } from './json-rpc.js';

/** A client may repeat the call as soon as it has opened the page. After this many, the model is given the link. */
const KEYS = ['link-1', 'link-2', 'link-3'];
const CAPABILITY = ['io.modelcontextprotocol/clientCapabilities', 'elicitation', 'url'];

export function takesLinks({ params }: Request): boolean {
  return isObject(valueAt(params._meta, CAPABILITY));
}

/**
 * Has the client offer its user the page that a call waits for, where the model would else be told of it.
 * The answer decides nothing: the call is repeated, and runs only if the page has been used.
 */
export function offerLink({ id, params }: Request, reply: Reply | undefined): Reply | undefined {
  const { confirmUrl, connectUrl, verdict = 'not_done' } = reply?.failure?.details ?? {};
  const url = confirmUrl ?? connectUrl;
  // A client repeats the call by itself, so nothing may have been done, and no answer to a question be lost.
  if (!url || !URL.canParse(url) || verdict !== 'not_done' || params.requestState !== undefined) return reply;
  const actions = KEYS.map((key) => valueAt(params.inputResponses, [key, 'action']));
  const last = actions.findLastIndex((it) => it !== undefined);
  const key = KEYS[last + 1];
  if (!key || (last >= 0 && actions[last] !== 'accept')) return reply;
  const need = confirmUrl ? 'A person must approve this call' : 'An account must be connected for this call';
  const message = `${need}${last < 0 ? '' : ', and that has not happened yet'}. Do so on this page, then continue.`;
  const inputRequests = { [key]: { method: 'elicitation/create', params: { mode: 'url', url, message } } };
  return {
    status: 200,
    text: JSON.stringify({ jsonrpc: '2.0', id, result: { resultType: 'input_required', inputRequests } }),
  };
}
