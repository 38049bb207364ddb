import { Failure } from '../../base/failures.js';
import { APP_RESULT } from '../../catalog/apps.js';
import { type MirroredArgument, mirroredArguments } from '../../catalog/mirrored-headers.js';
import type { Catalog, Tool } from '../../catalog/model.js';
import { type McpOutput, mcpOutput } from '../../exports/mcp/output.js';
import type { Outcome } from '../../runtime/call.js';
import type { Block } from '../../runtime/content.js';
import { quotedFence } from '../../runtime/fence.js';
import { withCode } from './json-rpc.js';

interface ToolView {
  mirrors: MirroredArgument[];
  output?: McpOutput;
  /** An app shows its result, or calls it. */
  isForApp: boolean;
}

/** What MCP needs to know of each tool, worked out on its first call. */
export class ToolViews {
  readonly #views = new WeakMap<Tool, ToolView>();

  constructor(private readonly catalog: Catalog) {}

  of(tool: Tool): ToolView {
    let view = this.#views.get(tool);
    if (view === undefined) {
      const isForApp = !!tool.ui || this.catalog.tools.some(({ ui }) => ui?.calls?.includes(tool.name));
      view = { mirrors: mirroredArguments(tool.input), output: mcpOutput(tool, this.catalog), isForApp };
      this.#views.set(tool, view);
    }
    return view;
  }

  /** The members of a `tools/call` result, as JSON text. Only a direct call has structured content, which is never cut. */
  present(outcome: Outcome, isReplay?: boolean, isDirect = true, takesLinks = true): string {
    if (outcome instanceof Failure) return `"content":[${textBlock(JSON.stringify(withCode(outcome)))}],"isError":true`;
    const view = isDirect ? this.of(outcome.tool) : undefined;
    const shown = outcome.shown ?? outcome;
    const blocks =
      shown.blocks?.map((block) => `,${JSON.stringify(takesLinks ? block : unlinked(block))}`).join('') ?? '';
    const quoted = outcome.tool.trusted ? quotedResult(outcome.tool, shown.json) : quotedFence(shown.json);
    const text = outcome.shown ? quoted.slice(0, -1) + JSON.stringify(outcome.shown.note).slice(1) : quoted;
    let members = `"content":[${textBlock(text)}${blocks}]`;
    if (view?.output) members += `,"structuredContent":${view.output.structured(outcome.json, isReplay)}`;
    return view?.isForApp ? `${members},"_meta":{"${APP_RESULT}":${outcome.json}}` : members;
  }

  /** Whether those members end with a `_meta`. */
  hasMeta(outcome: Outcome, isDirect: boolean): boolean {
    return isDirect && !(outcome instanceof Failure) && this.of(outcome.tool).isForApp;
  }
}

/** A result that its schema declares to be text is given as that text, and any other as its JSON. */
function quotedResult({ output }: Tool, json: string): string {
  const type = output?.contentMediaType;
  return typeof type === 'string' && type.startsWith('text/') && json[0] === '"' ? json : JSON.stringify(json);
}

function unlinked(block: Block): object {
  return block.type === 'resource_link' ? { type: 'text', text: `Resource: ${block.uri}` } : block;
}

function textBlock(quoted: string): string {
  return `{"type":"text","text":${quoted}}`;
}
