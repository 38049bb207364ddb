// What a handler asks, and what it is answered.

interface Keyed {
  /** Names the question to the client. By default it is made from what is asked. */
  key?: string;
}

/** MCP's forms are flat: a field is a string, a number, a boolean, or a list of choices. */
export interface FormField {
  type: 'string' | 'number' | 'integer' | 'boolean' | 'array';
  [keyword: string]: unknown;
}

export interface FormSchema {
  type: 'object';
  properties: Record<string, FormField>;
  required?: readonly string[];
}

export interface Question<Schema extends FormSchema = FormSchema> extends Keyed {
  message: string;
  /** Without one, the person only accepts or declines. */
  schema?: Schema;
}

type Choice<Field> = Field extends { enum: readonly (infer Value)[] }
  ? Value
  : Field extends { oneOf: readonly { const: infer Value }[] } | { anyOf: readonly { const: infer Value }[] }
    ? Value
    : string;

type ValueOf<Field extends FormField> = {
  string: Choice<Field>;
  number: number;
  integer: number;
  boolean: boolean;
  array: Choice<Field['items']>[];
}[Field['type']];

type Values<Schema extends FormSchema> = {
  -readonly [Name in keyof Schema['properties']]: ValueOf<Schema['properties'][Name]>;
};
type RequiredIn<Schema> = Schema extends { required: readonly (infer Name)[] } ? Name : never;

/** `decline` is the person's no. `cancel` is a form that was closed without a choice. */
export type Answer<Schema extends FormSchema = FormSchema> =
  | {
      action: 'accept';
      content: Partial<Values<Schema>> & Pick<Values<Schema>, RequiredIn<Schema> & keyof Values<Schema>>;
    }
  | { action: 'decline' | 'cancel'; content?: undefined };

export interface SampledMessage {
  role: 'user' | 'assistant';
  content: { type: 'text'; text: string } | { type: 'image' | 'audio'; data: string; mimeType: string };
}

export interface SampleRequest extends Keyed {
  messages: SampledMessage[];
  maxTokens: number;
  systemPrompt?: string;
  temperature?: number;
  stopSequences?: string[];
}

export interface Sample extends SampledMessage {
  model: string;
  stopReason?: string;
}

export interface Root {
  uri: string;
  name?: string;
}
