import { context, type ProxyTracerProvider, propagation, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { Failure } from '../../catalog/failures.js';
import type { Call, Outcome } from '../call.js';

const OPENTELEMETRY = Symbol.for('opentelemetry.js.api.1');

/** Whether the application has set up a tracer. Without one, a call does not even make the API's empty spans. */
export function isTracing(): boolean {
  return (globalThis as { [OPENTELEMETRY]?: { trace?: unknown } })[OPENTELEMETRY]?.trace !== undefined;
}

/** Runs a call in a span, under the active one or else under the one that its caller named. */
export function traced(call: Call, tool: string, invoke: () => Promise<Outcome>): Promise<Outcome> {
  const active = context.active();
  const parent = trace.getSpan(active) ? active : propagation.extract(active, textsOf(call.traceCarrier));
  const attributes = {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': tool,
    'toolc.surface': call.surface,
    'toolc.org': call.caller.org,
    'toolc.request_id': call.requestId,
  };
  return trace
    .getTracer('toolc')
    .startActiveSpan(`execute_tool ${tool}`.trim(), { kind: SpanKind.INTERNAL, attributes }, parent, async (span) => {
      const outcome = await invoke();
      if (outcome instanceof Failure)
        span.setAttribute('error.type', outcome.code).setStatus({ code: SpanStatusCode.ERROR });
      if (call.isReplay) span.setAttribute('toolc.replayed', true);
      span.end();
      return outcome;
    });
}

/** An SDK holds spans back to send them in batches, and a process that exits would lose the last. */
export async function flushSpans(): Promise<void> {
  const provider = (trace.getTracerProvider() as Partial<ProxyTracerProvider>).getDelegate?.();
  await (provider as { forceFlush?(): Promise<void> } | undefined)?.forceFlush?.();
}

/** Propagators expect headers, and throw on the other values that MCP's `_meta` may hold. */
function textsOf(carrier: object = {}): object {
  return Object.fromEntries(Object.entries(carrier).filter(([, value]) => typeof value === 'string'));
}
