import { Agent, type FunctionTool, run } from '@openai/agents';
import { toolc } from './client.js';

const listed = await toolc.listTools({ format: 'openai-responses', strict: true });
const tools = listed.map(
  (tool): FunctionTool => ({
    ...tool,
    parameters: tool.parameters as FunctionTool['parameters'],
    isEnabled: async () => true,
    needsApproval: async () => false,
    async invoke(_context, input, details) {
      const call = { id: details?.toolCall?.callId ?? '', name: tool.name, arguments: input };
      return (await toolc.answer(call, { signal: details?.signal })).text;
    },
  }),
);

const agent = new Agent({ name: 'Inbox', model: 'gpt-5', tools });
const { finalOutput } = await run(agent, 'Draft a reply to the newest unread conversation.', {
  toolExecution: { maxFunctionToolConcurrency: 1 },
});
console.log(finalOutput);
