// The host's side of MCP Apps, as far as a preview needs it.
import { useContext, useEffect, useRef, useState } from 'react';
import { isObject, type JsonObject } from '../../../base/json.js';
import { APP_RESULT } from '../../../catalog/apps.js';
import type { CallResult, ToolDetail } from '../shapes.js';
import { apiUrl, ask, Reloads } from './api.js';

const PROTOCOL_VERSION = '2026-01-26';
const HEIGHTS = { least: 60, first: 320, most: 1200 };
const MAX_SHOWN_CALLS = 20;
const METHOD_NOT_FOUND = -32601;
const INVALID_PARAMS = -32602;

interface Props {
  tool: ToolDetail;
  /** The call's arguments, as JSON. */
  body: string;
  result: CallResult;
}

/** A page is given one result, so each result, and each reload, has a new frame. */
export function AppPreview(props: Props) {
  return <Frame key={`${props.result.requestId} ${useContext(Reloads)}`} {...props} />;
}

function overMcp({ result, text, content = [] }: CallResult, { app }: ToolDetail) {
  const isPlain = app?.structured === 'plain' && isObject(result);
  return {
    content: [{ type: 'text', text }, ...content],
    ...(app?.structured && { structuredContent: isPlain ? result : { result } }),
    _meta: { [APP_RESULT]: result },
  };
}

function Frame({ tool, body, result }: Props) {
  const frame = useRef<HTMLIFrameElement>(null);
  const [height, setHeight] = useState(HEIGHTS.first);
  const [calls, setCalls] = useState<string[]>([]);
  useEffect(() => {
    const dark = matchMedia('(prefers-color-scheme: dark)');
    const theme = () => ({ theme: dark.matches ? 'dark' : 'light' });
    // A sandboxed frame has no origin to name.
    const send = (message: object) => frame.current?.contentWindow?.postMessage({ jsonrpc: '2.0', ...message }, '*');
    const notify = (name: string, params: object) => send({ method: `ui/notifications/${name}`, params });

    async function callTool(params: JsonObject) {
      const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(params) };
      const answer = await ask<JsonObject>('app-calls', init).then(
        (result) => ({ result, error: undefined }),
        ({ message }) => ({ result: undefined, error: { code: INVALID_PARAMS, message } }),
      );
      const state = answer.error ? 'refused' : answer.result.isError ? 'failed' : 'ok';
      setCalls((calls) => [...calls, `${String(params.name)} (${state})`].slice(-MAX_SHOWN_CALLS));
      return answer.error ? { error: answer.error } : { result: answer.result };
    }

    function answer(method: string, params: JsonObject): Promise<object> | object {
      if (method === 'tools/call') return callTool(params);
      if (method === 'ping') return { result: {} };
      if (method === 'ui/request-display-mode') return { result: { mode: 'inline' } };
      if (method !== 'ui/initialize')
        return { error: { code: METHOD_NOT_FOUND, message: `The console's preview does not answer ${method}.` } };
      const display = { displayMode: 'inline', availableDisplayModes: ['inline'] };
      return {
        result: {
          protocolVersion: PROTOCOL_VERSION,
          hostInfo: { name: 'toolc console', version: '1' },
          hostCapabilities: { serverTools: {} },
          hostContext: { ...theme(), ...display, locale: navigator.language },
        },
      };
    }

    async function receive({ source, data }: MessageEvent) {
      if (source !== frame.current?.contentWindow || !isObject(data) || typeof data.method !== 'string') return;
      const { id, method } = data;
      const params = isObject(data.params) ? data.params : {};
      if (id !== undefined) send({ id, ...(await answer(method, params)) });
      else if (method === 'ui/notifications/initialized') {
        notify('tool-input', { arguments: JSON.parse(body.trim() || '{}') });
        notify('tool-result', overMcp(result, tool));
      } else if (method === 'ui/notifications/size-changed' && Number.isFinite(params.height))
        setHeight(Math.min(Math.max(params.height as number, HEIGHTS.least), HEIGHTS.most));
    }

    const leaving = new AbortController();
    addEventListener('message', receive, leaving);
    dark.addEventListener('change', () => notify('host-context-changed', theme()), leaving);
    return () => leaving.abort();
  }, [tool, body, result]);

  return (
    <div className="card app">
      <div className="title">
        <h2>App</h2>
        <small>Its calls run for real, as a model with your scopes.</small>
      </div>
      <iframe
        ref={frame}
        title="App"
        src={apiUrl(`apps/${tool.name}`)}
        sandbox="allow-scripts allow-forms"
        height={height}
      />
      {calls.length > 0 && <p className="soft">It called {calls.join(', ')}.</p>}
    </div>
  );
}
