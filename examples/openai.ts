import OpenAI from 'openai';
import { toolc } from './client.js';

const openai = new OpenAI();
const tools = await toolc.listTools({ format: 'openai', strict: true });
const messages: OpenAI.ChatCompletionMessageParam[] = [
  { role: 'user', content: 'Draft a reply to the newest unread conversation.' },
];

for (let turn = 0; turn < 10; turn++) {
  const { choices } = await openai.chat.completions.create({ model: 'gpt-5', messages, tools });
  const message = choices[0]?.message;
  if (!message?.tool_calls?.length) {
    console.log(message?.content);
    break;
  }
  messages.push(message, ...(await toolc.answerChat(message.tool_calls)));
}
