// What the store keeps of the things that an organization makes through the Tools API.
import type { JsonObject } from '../../../base/json.js';
import type { Auth, MethodName, ProtoDefinition, Provider } from '../../../catalog/config.js';
import type { ScopeRule, Tool, ToolClass } from '../../../catalog/model.js';
import type { SchemaObject } from '../../../schema/schema.js';

/** For each `executionMethod`: its name in YAML, and the field that configures it. */
export const EXECUTION_METHODS = {
  http: ['http', 'httpConfig'],
  custom: ['code', 'code'],
  graphql: ['graphql', 'graphqlConfig'],
  soap: ['soap', 'soapConfig'],
  grpc: ['grpc', 'grpcConfig'],
  llm: ['llm', 'llmConfig'],
  sdk: ['sdk', 'sdkConfig'],
} as const satisfies Record<string, [MethodName, string]>;

export type ExecutionMethod = keyof typeof EXECUTION_METHODS;
export type ConfigField = (typeof EXECUTION_METHODS)[ExecutionMethod][1];

export const CONFIG_FIELDS: ConfigField[] = Object.values(EXECUTION_METHODS).map(([, field]) => field);

export function executionMethodOf(name: MethodName | ConfigField | undefined): ExecutionMethod | undefined {
  const methods = Object.keys(EXECUTION_METHODS) as ExecutionMethod[];
  return methods.find((method) => EXECUTION_METHODS[method].some((it) => it === name));
}

export interface ToolFields extends Partial<Record<ConfigField, JsonObject | string>> {
  name: string;
  description: string;
  type: string;
  status: 'active' | 'draft' | 'inactive' | 'deprecated';
  executionMethod: ExecutionMethod;
  parameters?: SchemaObject;
  output?: SchemaObject;
  apiId?: string;
  configuration?: { timeout?: number };
  toolsets?: string[];
  class?: ToolClass;
  scopes?: ScopeRule;
}

export interface ApiFields {
  name: string;
  type: 'openapi' | 'graphql' | 'soap' | 'grpc';
  baseUrl: string;
  protoDefinition?: ProtoDefinition;
}

export interface ProviderFields extends Pick<Provider, 'maxTokensParameter' | 'responseFormat'> {
  name: string;
  baseUrl: string;
  model?: string;
}

/** Credentials, as they are kept. */
export interface Sealed {
  /** As much of them as is no secret, and as definitions are checked against. */
  outline: Pick<Auth, 'type'> & { in?: string; name?: string };
  /** The one origin that they may be sent to. Empty for code and sdk tools without an API. */
  origin: string;
  /** The whole `Auth`, encrypted. */
  text: string;
}

export interface Kept<Kind, Fields> {
  id: string;
  kind: Kind;
  version: number;
  createdAt: string;
  updatedAt: string;
  fields: Fields;
  auth?: Sealed;
}

/** A definition as the checks left it, so that serving it takes no checking. */
export interface Compiled {
  /** Stands for all that it was checked against. When that changes, it is checked again. */
  basis: string;
  tool?: Tool;
  /** Why it cannot run. */
  problem?: string;
}

export interface ToolRecord extends Kept<'tool', ToolFields> {
  /** The operation of its API that it was made from. */
  imported?: string;
  compiled?: Compiled;
}

export interface ApiRecord extends Kept<'api', ApiFields> {
  /** Those that its schema's tags became. */
  toolsets?: Record<string, string>;
}

export type ProviderRecord = Kept<'provider', ProviderFields>;
export type AnyRecord = ToolRecord | ApiRecord | ProviderRecord;
export type Kind = AnyRecord['kind'];
export type RecordOf<K extends Kind> = Extract<AnyRecord, { kind: K }>;
export type Records = ReadonlyMap<string, AnyRecord>;

export function findRecord<K extends Kind>(records: Records, kind: K, id: string | undefined): RecordOf<K> | undefined {
  const record = records.get(id ?? '');
  return record?.kind === kind ? (record as RecordOf<K>) : undefined;
}

export function recordsOf<K extends Kind>(records: Records, kind: K): RecordOf<K>[] {
  return [...records.values()].filter((record): record is RecordOf<K> => record.kind === kind);
}

export function isRunning({ status }: ToolFields): boolean {
  return status === 'active' || status === 'deprecated';
}
