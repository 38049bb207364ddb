/**
 * Runs inside the sandbox, before the tool's code. It is given the host's functions, which take and give only strings
 * and numbers, and its own copy of json-data.ts. It returns the two functions that the host calls.
 */
export const PRELUDE = `({ send, keepDigits, finish, random }, { toJsonData, JsonWriteError }) => {
  Math.random = random;
  const { parse, stringify } = JSON;
  const waiting = new Map();
  let lastId = 0;

  const fetch = (url, { method, headers, body } = {}) =>
    new Promise((resolve, reject) => {
      const refusal = send(++lastId, stringify({ url: String(url), method, headers, body }));
      if (refusal) reject(new Error(refusal));
      else waiting.set(lastId, { resolve, reject });
    });

  function answer(json) {
    const { id, reply, error } = parse(json);
    const { resolve, reject } = waiting.get(id);
    waiting.delete(id);
    if (!reply) return reject(new Error(error));
    const { url, status } = reply;
    const text = async () => {
      if (reply.text === undefined) throw new Error('fetch: the reply is not text in its character set.');
      return reply.text;
    };
    const headers = new Map(Object.entries(reply.headers));
    resolve({
      url,
      status,
      ok: status >= 200 && status < 300,
      headers: {
        get: (name) => headers.get(name.toLowerCase()) ?? null,
        has: (name) => headers.has(name.toLowerCase()),
        entries: () => headers.entries(),
      },
      text,
      json: async () => parse(keepDigits(stringify(await text()))),
    });
  }

  const describe = (error) =>
    error instanceof Error
      ? error.name === 'Error' ? String(error.message) : String(error)
      : (typeof error === 'object' && stringify(error)) || String(error);

  function start(code, given) {
    code(...parse(given), fetch)
      .then((result) => finish('json', stringify(toJsonData(result))))
      .catch((error) => {
        if (!(error instanceof JsonWriteError)) throw error;
        finish('unsendable', stringify(error.describe('result')));
      })
      .catch((error) => finish('thrown', stringify(describe(error).slice(0, 100000))))
      .catch(() => finish('thrown', '"A value that cannot be shown."'));
  }

  return { start, answer };
}`;
