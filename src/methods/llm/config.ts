import type { SchemaObject } from '../../schema/schema.js';

export interface LlmConfig {
  providerId: string;
  promptTemplate: string;
  systemPrompt?: string;
  model?: string;
  temperature?: number;
  maxTokens?: number;
  outputMode?: 'text' | 'json';
  outputSchema?: object;
}

export const format: SchemaObject = {
  description: 'Runs the tool as a request to an OpenAI-compatible model.',
  type: 'object',
  required: ['providerId', 'promptTemplate'],
  additionalProperties: false,
  properties: {
    providerId: { type: 'string', description: 'A provider, of those in toolc.yaml.' },
    promptTemplate: { type: 'string', minLength: 1, description: 'The prompt, with {{name}} for an argument.' },
    systemPrompt: { type: 'string', description: 'The system prompt.' },
    model: { type: 'string', description: "The model, in place of the provider's." },
    temperature: { type: 'number', minimum: 0, maximum: 2, description: 'From 0 to 2.' },
    maxTokens: { type: 'integer', minimum: 1, description: 'The most tokens that the answer may have.' },
    outputMode: { enum: ['text', 'json'], description: 'What the model is asked for; text by default.' },
    outputSchema: { type: 'object', description: 'The JSON Schema that the answer must fit.' },
    responseMapping: { $ref: '#/$defs/responseMapping' },
  },
};
