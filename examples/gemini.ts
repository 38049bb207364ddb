import { GoogleGenAI } from '@google/genai';
import { toolc } from './client.js';

const functionDeclarations = await toolc.listTools({ format: 'gemini' });
const chat = new GoogleGenAI({}).chats.create({
  model: 'gemini-flash-latest',
  config: { tools: [{ functionDeclarations }] },
});

let reply = await chat.sendMessage({ message: 'Draft a reply to the newest unread conversation.' });
for (let turn = 0; turn < 10 && reply.functionCalls; turn++) {
  reply = await chat.sendMessage({ message: await toolc.answerGemini(reply.functionCalls) });
}
console.log(reply.text);
