// As much of MCP Apps as this page needs. A larger app would import App from @modelcontextprotocol/ext-apps.
const waiting = new Map();
let lastId = 0;

const send = (message) => parent.postMessage({ jsonrpc: '2.0', ...message }, '*');

function request(method, params) {
  const id = ++lastId;
  send({ id, method, params });
  return new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
}

function applyTheme({ theme }) {
  if (theme) document.documentElement.style.colorScheme = theme;
}

/** The data of a tool's result. It throws if the call failed. */
export function dataOf({ isError, content, _meta }) {
  if (isError) throw new Error(content[0].text);
  return _meta['toolc/result'];
}

export const callTool = (name, args) => request('tools/call', { name, arguments: args }).then(dataOf);

/** Tells the host that the page is ready. `onResult` is then given the result that the page is to show. */
export async function connect(name, onResult) {
  addEventListener('message', ({ source, data }) => {
    if (source !== parent) return;
    const { id, method, params, result, error } = data;
    if (method === 'ui/notifications/tool-result') onResult(params);
    else if (method === 'ui/notifications/host-context-changed') applyTheme(params);
    else if (method && id !== undefined) send({ id, result: {} });
    else if (error) waiting.get(id)?.reject(new Error(error.message));
    else waiting.get(id)?.resolve(result);
  });
  const { hostContext = {} } = await request('ui/initialize', {
    protocolVersion: '2026-01-26',
    appInfo: { name, version: '1.0.0' },
    appCapabilities: {},
  });
  applyTheme(hostContext);
  send({ method: 'ui/notifications/initialized' });
  new ResizeObserver(() =>
    send({ method: 'ui/notifications/size-changed', params: { height: document.body.offsetHeight } }),
  ).observe(document.body);
}
