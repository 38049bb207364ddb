import { ChatOpenAI } from '@langchain/openai';
import { createAgent, createMiddleware, ToolMessage } from 'langchain';
import { toolc } from './client.js';

const tools = await toolc.listTools({ format: 'openai', strict: true });
const callToolc = createMiddleware({
  name: 'toolc',
  async wrapToolCall(request, handler) {
    // A tool of the application's own runs as usual.
    if (request.tool) return handler(request);
    const { id = '', name, args } = request.toolCall;
    const call = { id, name, arguments: JSON.stringify(args) };
    const { text, isError } = await toolc.answer(call, { signal: request.runtime.signal });
    return new ToolMessage({ tool_call_id: id, name, content: text, status: isError ? 'error' : 'success' });
  },
});

const agent = createAgent({ model: new ChatOpenAI('gpt-5'), tools, middleware: [callToolc] });
const { messages } = await agent.invoke(
  { messages: 'Draft a reply to the newest unread conversation.' },
  { maxConcurrency: 1 },
);
console.log(messages.at(-1)?.text);
