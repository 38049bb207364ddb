import type { Tool } from '@modelcontextprotocol/client';
import { Failure } from '../../base/failures.js';
import { mapValues } from '../../base/json.js';
import type { Service } from '../../outbound/service.js';
import { type Prepare, WithAttachments } from '../execution.js';
import { refused } from './errors.js';
import { attachmentsOf, textIn, valueIn } from './results.js';
import { HttpUpstream, ProcessUpstream, type Upstream } from './upstreams.js';

const MAX_BLOCKS = 1000;

/** An API's tools share its server. */
const upstreams = new WeakMap<Service, Upstream>();

export const prepare: Prepare<'mcp'> = (config, { service, tool, onClose }) => {
  const upstream = upstreams.get(service) ?? new (service.api?.command ? ProcessUpstream : HttpUpstream)(service);
  if (!upstreams.has(service)) onClose(() => upstream.close());
  upstreams.set(service, upstream);
  // The client repeats arguments in headers by this schema, and the server expects that of bound ones too.
  const properties = { ...tool.input.properties, ...mapValues(tool.bind ?? {}, ({ schema }) => schema) };
  const definition = { name: config.tool, inputSchema: { ...tool.input, properties } } as Tool;
  // The other blocks could hold what the tool is meant to leave out.
  const isNarrowed = Boolean(tool.pick || tool.responseMapping);
  const isShaped = isNarrowed || Boolean(tool.output);

  return async (input, call) => {
    const session = await upstream.sessionFor(call);
    const result = await session.call(definition, input, call);
    if (result.isError) throw refused(textIn(result) ?? JSON.stringify(result.structuredContent) ?? '');
    if (result.content.length > MAX_BLOCKS)
      throw new Failure('upstream_error', `The reply has more than ${MAX_BLOCKS} blocks. Ask for less.`);
    const value = valueIn(result, isShaped);
    if (service.api?.failsWhen) await service.refuseFailure(valueIn(result, true));
    const attachments = isNarrowed ? [] : attachmentsOf(result);
    return attachments.length > 0 ? new WithAttachments(value, attachments) : value;
  };
};
