import { getOwn } from '../../base/json.js';
import { suggest } from '../../base/words.js';
import type { SchemaObject } from '../../schema/schema.js';
import type { MethodCheck } from '../check-context.js';
import type { LlmConfig } from './config.js';

export const check: MethodCheck<LlmConfig> = (config, { templates, connections, api, mustUse }) => {
  const { report } = templates;
  const provider = getOwn(connections.providers, config.providerId);
  if (!provider)
    report(
      ['providerId'],
      `There is no provider ${JSON.stringify(config.providerId)}.`,
      `${suggest(config.providerId, Object.keys(connections.providers ?? {}))} Providers are declared in toolc.yaml.`,
    );
  else if (!config.model && !provider.model)
    report([], 'Neither the tool nor its provider names a model.', 'Add "model" to one of them.');
  if (api) report([], 'An llm tool connects through its provider, so "api" would be ignored.', 'Remove "api".');
  if (config.outputSchema && config.outputMode === 'text')
    report(['outputSchema'], 'With outputMode text, outputSchema would be ignored.', 'Set outputMode to json.');
  templates.prompt(config.promptTemplate, ['promptTemplate']);
  templates.prompt(config.systemPrompt ?? '', ['systemPrompt']);
  mustUse();
};

/** A model is asked for the whole answer: what is not picked, such as its reasoning, may bear on the rest. */
export function whenPicked(config: LlmConfig, whole: SchemaObject): LlmConfig {
  return config.outputMode === 'json' ? { ...config, outputSchema: config.outputSchema ?? whole } : config;
}
