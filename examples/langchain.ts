import { ChatOpenAI } from '@langchain/openai';
import { createAgent, createMiddleware, ToolMessage } from 'langchain';
import { toolc } from './client.js';

const tools = await toolc.listTools({ format: 'openai', strict: true });
// LangChain starts a turn's calls at once, so each waits here for the one before it.
const latestCalls = new WeakMap<object, Promise<unknown>>();
const callToolc = createMiddleware({
  name: 'toolc',
  async wrapToolCall(request, handler) {
    // A tool of the application's own runs as usual.
    if (request.tool) return handler(request);
    const { id = '', name, args } = request.toolCall;
    const call = { id, name, arguments: JSON.stringify(args) };
    const turn = request.state.messages.at(-1) ?? request;
    const before = latestCalls.get(turn) ?? Promise.resolve();
    const answer = before.then(() => toolc.answer(call, { signal: request.runtime.signal }));
    latestCalls.set(turn, answer);
    const { text, isError } = await answer;
    return new ToolMessage({ tool_call_id: id, name, content: text, status: isError ? 'error' : 'success' });
  },
});

const agent = createAgent({ model: new ChatOpenAI('gpt-5'), tools, middleware: [callToolc] });
const { messages } = await agent.invoke({ messages: 'Draft a reply to the newest unread conversation.' });
console.log(messages.at(-1)?.text);
