import Anthropic from '@anthropic-ai/sdk';
import { toolc } from './client.js';

const anthropic = new Anthropic();
const tools = await toolc.listTools({ format: 'anthropic', defer: true });
const messages: Anthropic.MessageParam[] = [
  { role: 'user', content: 'Draft a reply to the newest unread conversation.' },
];

for (let turn = 0; turn < 10; turn++) {
  const reply = await anthropic.messages.create({ model: 'claude-sonnet-5', max_tokens: 4096, messages, tools });
  // All of it goes back, since the search's blocks say which tools are loaded.
  messages.push({ role: 'assistant', content: reply.content });
  if (reply.stop_reason === 'tool_use') {
    messages.push({ role: 'user', content: await toolc.answerAnthropic(reply.content) });
  } else if (reply.stop_reason !== 'pause_turn') {
    console.log(reply.content.findLast((block) => block.type === 'text')?.text);
    break;
  }
}
