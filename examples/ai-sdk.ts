import { openai } from '@ai-sdk/openai';
import { generateText, jsonSchema, stepCountIs, type ToolSet, tool } from 'ai';
import { toolc } from './client.js';

const tools: ToolSet = {};
for (const listed of await toolc.listTools({ format: 'openai', strict: true })) {
  const { name, description, parameters, strict } = listed.function;
  tools[name] = tool({
    description,
    strict,
    inputSchema: jsonSchema(parameters),
    async execute(input, { toolCallId, abortSignal }) {
      const call = { id: toolCallId, name, arguments: JSON.stringify(input) };
      return (await toolc.answer(call, { signal: abortSignal })).text;
    },
  });
}

const { text } = await generateText({
  model: openai.chat('gpt-5'),
  prompt: 'Draft a reply to the newest unread conversation.',
  tools,
  stopWhen: stepCountIs(10),
  // The AI SDK runs a turn's calls at once, so two writes would race.
  providerOptions: { openai: { parallelToolCalls: false } },
});
console.log(text);
