import { getOwn } from '../../base/json.js';
import { suggest } from '../../base/words.js';
import type { LlmConfig } from '../../catalog/config.js';
import type { MethodCheck } from '../check-context.js';

export const checkLlm: MethodCheck<LlmConfig> = (config, { templates, connections, api, mustUse }) => {
  const { complain } = templates;
  const provider = getOwn(connections.providers, config.providerId);
  if (!provider)
    complain(
      ['providerId'],
      `There is no provider ${JSON.stringify(config.providerId)}.`,
      `${suggest(config.providerId, Object.keys(connections.providers ?? {}))} Providers are declared in toolc.yaml.`,
    );
  else if (!config.model && !provider.model)
    complain([], 'Neither the tool nor its provider names a model.', 'Add "model" to one of them.');
  if (api) complain([], 'An llm tool connects through its provider, so "api" would be ignored.', 'Remove "api".');
  if (config.outputSchema && config.outputMode === 'text')
    complain(['outputSchema'], 'With outputMode text, outputSchema would be ignored.', 'Set outputMode to json.');
  templates.prompt(config.promptTemplate, ['promptTemplate']);
  templates.prompt(config.systemPrompt ?? '', ['systemPrompt']);
  mustUse();
};
