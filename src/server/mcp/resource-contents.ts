// A call's outcome as a resource, for `resources/read` and for what embeds one.
import { Failure } from '../../base/failures.js';
import { isJsonType, isTextType } from '../../base/media-types.js';
import type { Tool } from '../../catalog/model.js';
import type { ResourceCall } from '../../catalog/resources.js';
import type { Block, ResourceContents } from '../../runtime/content.js';
import { fence } from '../../runtime/fence.js';
import { gate } from '../../runtime/gate.js';
import { errorsOf } from '../../runtime/partial-errors.js';
import type { Success } from '../../runtime/served-tool.js';
import type { Era } from './eras.js';
import type { FeatureRequest } from './feature.js';
import {
  errorReply,
  INTERNAL_ERROR,
  INVALID_PARAMS,
  RESOURCE_NOT_FOUND,
  type Reply,
  type RequestId,
  withCode,
} from './json-rpc.js';

/** Fenced text is no longer of the type that it was, and a client that parsed it as such would fail. */
const FENCED_TYPE = 'text/plain';
/** Not every `application/` type: a word of SQL or JavaScript may look like base64. */
const BINARY_TYPE = /^(image|audio|video|font)\/|^application\/(pdf|g?zip|octet-stream|vnd\.)/i;
const QUOTED_BASE64 = /^"[\w+/-]*={0,2}"$/;

/** The type that a list promises, where it is known before the tool runs. */
export function listedTypeOf({ resource, trusted }: Tool): string | undefined {
  const declared = resource?.mimeType;
  return declared && !trusted && !isBinary(declared) ? FENCED_TYPE : declared;
}

const isBinary = (type: string) => BINARY_TYPE.test(type) && !isTextType(type);

/** Makes the call that reads `uri`. `present` is given nothing if there is no such resource, or the caller may not know. */
export function readResource(
  request: FeatureRequest,
  uri: string,
  { tool, args }: ResourceCall,
  present: (contents: ResourceContents[] | undefined) => Promise<Reply | undefined> | Reply,
): Promise<Reply | undefined> {
  const { id, peer, calls } = request;
  if (gate(peer.caller, tool, 'mcp')) {
    // The call is made all the same, so that the audit has it. To refuse its answers would show that the URI is served.
    const params = { ...request.params, requestState: undefined, inputResponses: undefined };
    return calls.read({ ...request, params }, tool.name, args, () => present(undefined));
  }
  return calls.read(request, tool.name, args, (outcome) => {
    if (outcome instanceof Failure) return failureReply(id, outcome, { uri });
    return present(outcome.json === 'null' && !outcome.blocks ? undefined : contentsOf(outcome, uri));
  });
}

/** The files that came with the result, or else the result itself, whole. Text is fenced unless the tool is trusted. */
function contentsOf({ tool, json, blocks }: Success, uri: string): ResourceContents[] {
  if (!blocks) return [resultAs(tool, json, uri)];
  const all = blocks.flatMap((block) => fileIn(block, tool) ?? []);
  const [first, ...others] = all;
  // The errors of partial data are about the result, and do not stand for it.
  if (!first || errorsOf(blocks) !== undefined) return [resultAs(tool, json, uri), ...all];
  return [{ ...first, uri }, ...others.map((it) => ({ ...it, uri: it.uri || uri }))];
}

function fileIn(block: Block, { trusted }: Tool): ResourceContents | undefined {
  if (block.type === 'resource_link') return undefined;
  if (block.type !== 'resource') return { uri: '', mimeType: block.mimeType, blob: block.data };
  return 'text' in block.resource && !trusted ? { ...block.resource, mimeType: FENCED_TYPE } : block.resource;
}

function resultAs({ resource, trusted }: Tool, json: string, uri: string): ResourceContents {
  const declared = resource?.mimeType;
  if (declared && isBinary(declared) && QUOTED_BASE64.test(json))
    return { uri, mimeType: declared, blob: Buffer.from(JSON.parse(json), 'base64').toString('base64') };
  if (!trusted) return { uri, mimeType: FENCED_TYPE, text: fence(json) };
  if (json.startsWith('"')) return { uri, mimeType: declared ?? 'text/plain', text: JSON.parse(json) };
  return { uri, mimeType: declared && isJsonType(declared) ? declared : 'application/json', text: json };
}

/** The same for a URI that nothing serves and for one that the caller may not read. */
export function resourceNotFound(id: RequestId, era: Era, uri: string): Reply {
  return errorReply(200, id, era === 'modern' ? INVALID_PARAMS : RESOURCE_NOT_FOUND, 'Resource not found', { uri });
}

/** For a request that has no `isError` to tell a failed call by. */
export function failureReply(id: RequestId, failure: Failure, data?: object): Reply {
  const { code, status, retryAfter, details } = failure;
  const facts = {
    ...data,
    code,
    retry_after: retryAfter,
    confirm_url: details.confirmUrl,
    connect_url: details.connectUrl,
  };
  const isCallers = status === 400 || status === 413 || status === 422;
  return { ...errorReply(200, id, isCallers ? INVALID_PARAMS : INTERNAL_ERROR, withCode(failure), facts), failure };
}
