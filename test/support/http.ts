/** Requests to a running server with one credential. A body that is not text or bytes is sent as JSON. */
export function client(url, key = undefined) {
  async function send(method, path, body = undefined, headers = {}) {
    const isRaw = body === undefined || typeof body === 'string' || body instanceof Uint8Array;
    const response = await fetch(url + path, {
      method,
      body: isRaw ? body : JSON.stringify(body),
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }), ...headers },
    });
    const text = await response.text();
    const isJson = text !== '' && response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }
  return {
    send,
    get: (path, headers = {}) => send('GET', path, undefined, headers),
    call: (name, body = undefined, headers = {}) => send('POST', `/v1/ai/tools/${name}/call`, body, headers),
    action: (name, body = undefined, headers = {}) => send('POST', `/v1/actions/${name}`, body, headers),
    names: async (query = '') => (await send('GET', `/v1/ai/tools${query}`)).body.data.map((item) => item.name),
  };
}
