// A call that a meta tool makes is the inner tool's own call, but for what is here.
import { Failure, INVALID_ARGUMENTS } from '../../base/failures.js';
import type { Catalog, Tool } from '../../catalog/model.js';
import { SCHEMA_ROOM, schemaWithin } from '../../exports/matches.js';
import { CALL_READ_TOOL, CALL_WRITE_TOOL, META_TOOLS, SEARCH_TOOLS } from '../../exports/modes.js';
import { signaturesOf } from '../../exports/signatures/index.js';
import type { Call, Indirection } from '../call.js';
import { gate, refuseLimits } from '../gate.js';
import { refusePick } from '../results/index.js';

/** It is also the answer for a tool that needs another scope: a search does not find that either. */
const NO_SUCH_TOOL = new Failure('not_found', `There is no such tool. Find one with ${SEARCH_TOOLS.name}.`);
const IS_A_WRITE = new Failure(
  'unprocessable',
  `This tool is a write, and ${CALL_READ_TOOL.name} runs only reads. Nothing ran: use ${CALL_WRITE_TOOL.name}.`,
);

/** It goes by the name alone, so it does not tell whether the project has a hidden tool of that name. */
function notFound(name: string, mode: 'search' | 'code'): Failure {
  if (!META_TOOLS[mode].some((tool) => tool.name === name)) return NO_SUCH_TOOL;
  const how = mode === 'code' ? 'from a script' : 'through another tool';
  return new Failure('not_found', `${name} cannot be called ${how}. Call it directly, as one of your own tools.`);
}

function refuseHidden(call: Call, tool: Tool | undefined, mode: 'search' | 'code' = 'search'): Failure | undefined {
  return gate(call.caller, tool, call.surface) && (refuseLimits(call.caller) ?? notFound(call.name, mode));
}

function explaining(describe: (tool: Tool) => string): Indirection['explain'] {
  return (tool, failure) =>
    failure.code === 'unprocessable' && failure.message.startsWith(INVALID_ARGUMENTS)
      ? new Failure(failure.code, `${failure.message}\n${describe(tool)}`, failure.details)
      : failure;
}

export function indirections(catalog: Catalog): Record<'read' | 'write' | 'script', Indirection> {
  const explain = explaining((tool) => {
    const { schema } = schemaWithin(tool, catalog.schemas, SCHEMA_ROOM.best);
    return `The input schema of ${tool.name} is ${JSON.stringify(schema)}`;
  });
  return {
    read: {
      refuse: (call, tool) => refuseHidden(call, tool) ?? (tool?.class === 'read' ? refusePick(call) : IS_A_WRITE),
      explain,
    },
    write: { refuse: (call, tool) => refuseHidden(call, tool) ?? refusePick(call), explain },
    script: {
      isScript: true,
      refuse: (call, tool) => refuseHidden(call, tool, 'code'),
      explain: explaining((tool) => signaturesOf([tool], catalog, SCHEMA_ROOM.other)),
    },
  };
}
