import { expect, test } from 'vitest';
import { json, mock, ok, refusal } from '../client/mock.js';
import { APIS, environmentOf, examples } from '../client/models.js';

const { made, expectDraft } = examples();

test.each([
  ['anthropic.ts', APIS.anthropic, 'format=anthropic&defer=true'],
  ['gemini.ts', APIS.gemini, 'format=gemini'],
  ['openai-agents.ts', APIS.responses, 'format=openai-responses&strict=true'],
  ['langchain.ts', APIS.chat, 'format=openai&strict=true'],
])('in %s a model lists, corrects a refused draft, and finishes', expectDraft);

const described = { name: 'save-note', description: 'Saves.', parameters: { type: 'object', properties: {} } };

test.each([
  ['openai-agents.ts', APIS.responses, { type: 'function', ...described, strict: false }],
  ['langchain.ts', APIS.chat, { type: 'function', function: described }],
])("in %s a turn's calls run one at a time, and a revoked key ends the run", async (file, { reply }, listed) => {
  let answeredAt;
  const slow = (response) =>
    setTimeout(() => {
      answeredAt = performance.now();
      ok(response);
    }, 200);
  const toolc = await mock(json({ data: [listed] }), slow, refusal(401, 'unauthorized'));
  const model = await mock(json(reply({ name: 'save-note', args: {}, times: 2 })), json(reply({ text: 'Done.' })));
  const env = { ...environmentOf(model.url), TOOLC_URL: toolc.url, TOOLC_API_KEY: 'secret' };
  const ran = await made.run(process.execPath, ['--import', 'tsx', `examples/${file}`], env);

  expect(toolc.requests[2].at).toBeGreaterThan(answeredAt);
  expect(ran).toMatchObject({ code: 1, stderr: expect.stringContaining('unauthorized') });
  expect(model.requests).toHaveLength(1);
});
