import { test } from 'vitest';
import { APIS, examples } from '../client/models.js';

const { expectDraft } = examples();

test.each([
  ['anthropic.ts', APIS.anthropic, 'format=anthropic&defer=true'],
  ['gemini.ts', APIS.gemini, 'format=gemini'],
  ['openai-agents.ts', APIS.responses, 'format=openai-responses&strict=true'],
  ['langchain.ts', APIS.chat, 'format=openai&strict=true'],
])('in %s a model lists, corrects a refused draft, and finishes', expectDraft);
