import { ToolError } from 'toolc/runtime';

type Complete = (system: string, user: string, signal: AbortSignal) => Promise<string>;

// A refusal is replayed for its idempotency key, so each says to use another.
const AGAIN = 'No credit was charged. Call again with a new idempotency key, or write the reply with draft_reply.';

/** The OpenAI-compatible provider that the environment names. */
export function requireModel(): Complete {
  const { LLM_BASE_URL: baseUrl, LLM_API_KEY: apiKey, LLM_MODEL: model } = process.env;
  if (!baseUrl || !model) {
    throw new ToolError(
      `No AI provider is set. Start the server with LLM_BASE_URL (an OpenAI-compatible address, such as https://api.openai.com/v1), LLM_MODEL and, if the provider needs one, LLM_API_KEY. ${AGAIN}`,
    );
  }
  return async (system, user, signal) => {
    const messages = [
      { role: 'system', content: system },
      { role: 'user', content: user },
    ];
    const response = await fetch(`${baseUrl.replace(/\/+$/, '')}/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
      body: JSON.stringify({ model, messages }),
      signal,
    }).catch(() => {
      throw new ToolError(`The AI provider at LLM_BASE_URL cannot be reached. ${AGAIN}`);
    });
    const answer = (await response.json().catch(() => null)) as Completion | null;
    // Its own words are left out, since a provider may repeat the key in them.
    if (!response.ok) throw new ToolError(`The AI provider answered ${response.status}. ${AGAIN}`);
    const choice = answer?.choices?.[0];
    const text = choice?.message?.content;
    if (typeof text !== 'string' || !text.trim() || choice?.finish_reason === 'length')
      throw new ToolError(`The AI provider gave no complete reply. ${AGAIN}`);
    return text.trim();
  };
}

interface Completion {
  choices?: { message?: { content?: unknown }; finish_reason?: string }[];
}
