import {
  type Attributes,
  type Context,
  context,
  type ProxyTracerProvider,
  propagation,
  SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { Failure } from '../../base/failures.js';
import { isObject, valueAt } from '../../base/json.js';
import { INVALID_PARAMS, VERSION_KEY } from '../../base/mcp.js';
import { type Call, isMeta, type Outcome } from '../call.js';

const OPENTELEMETRY = Symbol.for('opentelemetry.js.api.1');
/** Of text that the caller chose. */
const MAX_ATTRIBUTE_LENGTH = 200;

/** Whether the application has set up a tracer. Without one, a call does not even make the API's empty spans. */
export function isTracing(): boolean {
  return (globalThis as { [OPENTELEMETRY]?: { trace?: unknown } })[OPENTELEMETRY]?.trace !== undefined;
}

/** Runs a call in a span, which follows OpenTelemetry's conventions for MCP servers, or else those for running a tool. */
export function traced(call: Call, tool: string, invoke: () => Promise<Outcome>): Promise<Outcome> {
  const { message } = call;
  const active = context.active();
  const ambient = trace.getSpan(active) ? active : extract(active, call.traceCarrier);
  // One HTTP request may carry the messages of several traces.
  const parent = extract(ambient, message?.params._meta);
  const [carrier, named] = [ambient, parent].map(trace.getSpanContext);
  const isParent = carrier?.traceId === named?.traceId && carrier?.spanId === named?.spanId;
  const options = {
    kind: message ? SpanKind.SERVER : SpanKind.INTERNAL,
    links: carrier && !isParent ? [{ context: carrier }] : [],
    attributes: {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': tool,
      ...mcpAttributes(call),
      'toolc.surface': call.surface,
      'toolc.org': call.caller.org,
      'toolc.request_id': call.requestId,
    },
  };
  const name = `${message ? 'tools/call' : 'execute_tool'} ${tool}`.trim();
  return trace.getTracer('toolc').startActiveSpan(name, options, parent, async (span) => {
    const outcome = await invoke();
    if (outcome instanceof Failure)
      span.setAttributes(errorAttributes(outcome, call)).setStatus({ code: SpanStatusCode.ERROR });
    if (call.isReplay) span.setAttribute('toolc.replayed', true);
    span.end();
    return outcome;
  });
}

function mcpAttributes({ message, traceCarrier: headers }: Call): Attributes | undefined {
  if (!message) return undefined;
  const version = valueAt(message.params, ['_meta', VERSION_KEY]) ?? valueAt(headers, ['mcp-protocol-version']);
  return {
    'mcp.method.name': 'tools/call',
    'mcp.protocol.version': version as string | undefined,
    'jsonrpc.request.id': String(message.id).slice(0, MAX_ATTRIBUTE_LENGTH),
    ...(headers ? { 'network.transport': 'tcp', 'network.protocol.name': 'http' } : { 'network.transport': 'pipe' }),
  };
}

function errorAttributes({ code }: Failure, call: Call): Attributes {
  const { message } = call;
  // MCP answers a call of an unknown tool with an error of the protocol.
  if (message && code === 'not_found' && !isMeta(call))
    return { 'toolc.error': code, 'error.type': `${INVALID_PARAMS}`, 'rpc.response.status_code': `${INVALID_PARAMS}` };
  return { 'toolc.error': code, 'error.type': message ? 'tool_error' : code };
}

/** Propagators expect headers, and throw on the other values that MCP's `_meta` may hold. */
function extract(outer: Context, carrier: unknown): Context {
  const texts = Object.entries(isObject(carrier) ? carrier : {}).filter(([, value]) => typeof value === 'string');
  return propagation.extract(outer, Object.fromEntries(texts));
}

/** An SDK holds spans back to send them in batches, and a process that exits would lose the last. */
export async function flushSpans(): Promise<void> {
  const provider = (trace.getTracerProvider() as Partial<ProxyTracerProvider>).getDelegate?.();
  await (provider as { forceFlush?(): Promise<void> } | undefined)?.forceFlush?.();
}
