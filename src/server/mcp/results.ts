import { Failure } from '../../base/failures.js';
import { type MirroredArgument, mirroredArguments } from '../../catalog/mirrored-headers.js';
import type { Catalog, Tool } from '../../catalog/model.js';
import { type McpOutput, mcpOutput } from '../../exports/mcp/output.js';
import type { Outcome } from '../../runtime/call.js';
import { quotedFence } from '../../runtime/fence.js';

interface ToolView {
  mirrors: MirroredArgument[];
  output?: McpOutput;
}

/** What MCP needs to know of each tool, worked out on its first call. */
export class ToolViews {
  readonly #views = new WeakMap<Tool, ToolView>();

  constructor(private readonly catalog: Catalog) {}

  of(tool: Tool): ToolView {
    let view = this.#views.get(tool);
    if (view === undefined) {
      view = { mirrors: mirroredArguments(tool.input), output: mcpOutput(tool, this.catalog) };
      this.#views.set(tool, view);
    }
    return view;
  }

  /** The members of a `tools/call` result, as JSON text. Only a direct call has structured content, which is never cut. */
  present(outcome: Outcome, isReplay?: boolean, isDirect = true): string {
    if (outcome instanceof Failure)
      return `"content":[${textBlock(JSON.stringify(`${outcome.code}: ${outcome.message}`))}],"isError":true`;
    const output = isDirect && this.of(outcome.tool).output;
    const shown = outcome.shown ?? outcome;
    const blocks = shown.blocks?.map((block) => `,${JSON.stringify(block)}`).join('') ?? '';
    const quoted = outcome.tool.trusted ? JSON.stringify(shown.json) : quotedFence(shown.json);
    const text = outcome.shown ? quoted.slice(0, -1) + JSON.stringify(outcome.shown.note).slice(1) : quoted;
    const content = `"content":[${textBlock(text)}${blocks}]`;
    return output ? `${content},"structuredContent":${output.structured(outcome.json, isReplay)}` : content;
  }
}

function textBlock(quoted: string): string {
  return `{"type":"text","text":${quoted}}`;
}
