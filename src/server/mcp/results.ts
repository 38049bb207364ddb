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

  /** The members of a `tools/call` result, as JSON text. */
  present(outcome: Outcome, isReplay?: boolean): string {
    if (outcome instanceof Failure)
      return `"content":[${textBlock(JSON.stringify(`${outcome.code}: ${outcome.message}`))}],"isError":true`;
    const { output } = this.of(outcome.tool);
    const blocks = outcome.blocks?.map((block) => `,${JSON.stringify(block)}`).join('') ?? '';
    const text = outcome.tool.trusted ? JSON.stringify(outcome.json) : quotedFence(outcome.json);
    const content = `"content":[${textBlock(text)}${blocks}]`;
    return output ? `${content},"structuredContent":${output.structured(outcome.json, isReplay)}` : content;
  }
}

function textBlock(quoted: string): string {
  return `{"type":"text","text":${quoted}}`;
}
