// How a tool runs without a handler, and what it connects to.
import type { SchemaObject } from '../schema/schema.js';

export const METHODS = ['http', 'code', 'graphql', 'soap', 'grpc', 'llm', 'sdk'] as const;
export type MethodName = (typeof METHODS)[number];

export interface FromEnv {
  env: string;
}

/** Text that is written in place or read from the environment. */
export type Setting = string | FromEnv;

/** Where the server takes a bound argument from. */
export type BindSource = 'caller.org' | 'caller.subject' | FromEnv | { value: unknown };

export type Auth =
  | { type: 'bearer'; token: Setting }
  | { type: 'basic'; username: Setting; password: Setting }
  | { type: 'apiKey'; in?: 'header' | 'query'; name: string; key: Setting }
  | {
      type: 'oauth2';
      tokenUrl: Setting;
      clientId: Setting;
      clientSecret: Setting;
      scopes?: string[];
      audience?: string;
    };

/** One file's text, or several files' by the names that they import each other by. */
export type ProtoDefinition = string | Record<string, string>;

export interface Api {
  baseUrl: Setting;
  auth?: Auth;
  headers?: Record<string, Setting>;
  query?: Record<string, Setting>;
  cookies?: Record<string, Setting>;
  bind?: Record<string, BindSource>;
  /** A successful reply that fits this is a refusal. */
  failsWhen?: SchemaObject;
  /** The header in which the service is given a key that is derived from the call's. */
  idempotencyHeader?: string;
  protoDefinition?: ProtoDefinition;
  shared?: boolean;
}

export interface Provider {
  baseUrl: Setting;
  apiKey?: Setting;
  model?: Setting;
  /** The name under which a tool's `maxTokens` is sent. By default, what the provider at that address takes. */
  maxTokensParameter?: 'max_tokens' | 'max_completion_tokens';
  /** The most exact `response_format` that the server takes. By default, likewise. */
  responseFormat?: 'json_schema' | 'json_object' | 'text';
  shared?: boolean;
}

export type Style =
  'simple' | 'label' | 'matrix' | 'form' | 'spaceDelimited' | 'pipeDelimited' | 'tabDelimited' | 'deepObject' | 'json';

export interface StyledParameter {
  value: string;
  style?: Style;
  explode?: boolean;
  /** Reserved characters, such as a path's slashes, are not escaped. */
  allowReserved?: boolean;
  /** For a part of a multipart body. */
  contentType?: string;
  filename?: string;
  /** The value is base64 text of the bytes to send. */
  base64?: boolean;
}

export type Parameter = string | number | boolean | FromEnv | StyledParameter;

export interface HttpConfig {
  method: 'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH' | 'DELETE' | 'OPTIONS' | 'QUERY';
  path: string;
  pathParams?: Record<string, Parameter>;
  queryParams?: Record<string, Parameter>;
  headers?: Record<string, Parameter>;
  cookies?: Record<string, Parameter>;
  bodyTemplate?: unknown;
  bodyEncoding?: 'json' | 'form-urlencoded' | 'multipart' | 'raw';
  omitEmptyBody?: boolean;
  /** Headers of the reply that belong to the result. */
  responseHeaders?: string[];
}

export interface GraphqlConfig {
  endpoint?: Setting;
  query: string;
  variables?: Record<string, unknown>;
  headers?: Record<string, Parameter>;
}

/** An element of a SOAP request, or an attribute or the text of the element that holds it. */
export interface SoapNode {
  name: string;
  namespace?: string;
  /** A `type` is one of those that the element around it may have. The key `from` names it, and it is sent as `xsi:type`. */
  as?: 'attribute' | 'text' | 'type';
  /** The key that fills it: an argument, or a key of the value that filled the element around it. */
  from?: string;
  /** Fixed text. */
  value?: string;
  /** What it holds, in order, or the name of such a list in `types`. */
  content?: SoapNode[] | string;
}

export interface SoapConfig {
  endpoint?: Setting;
  operation: string;
  version?: '1.1' | '1.2' | 1.1 | 1.2;
  namespace?: string;
  soapAction?: string;
  bodyTemplate?: string;
  body?: SoapNode[];
  types?: Record<string, SoapNode[]>;
  headers?: Record<string, Parameter>;
}

export interface GrpcConfig {
  endpoint?: Setting;
  serviceName: string;
  methodName: string;
  protoDefinition?: ProtoDefinition;
  requestMapping?: unknown;
}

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

export type SdkArgument =
  | { type: 'literal'; value: unknown }
  | { type: 'parameter' | 'credential'; key: string }
  | { type: 'object'; properties: Record<string, SdkArgument> }
  | { type: 'array'; items: SdkArgument[] };

export interface SdkConfig {
  packageName: string;
  imports?: { name: string; isDefault?: boolean }[];
  construct?: { className: string; args?: SdkArgument[] };
  call: { methodPath: string; args?: SdkArgument[] };
}

/** A tool has at most one of these. */
export interface MethodConfigs {
  http: HttpConfig;
  code: string;
  graphql: GraphqlConfig;
  soap: SoapConfig;
  grpc: GrpcConfig;
  llm: LlmConfig;
  sdk: SdkConfig;
}

export function methodOf(tool: Partial<MethodConfigs>): MethodName | undefined {
  return METHODS.find((name) => tool[name] !== undefined);
}

/** Whether the result is a service's reply, which is passed on even if it misses the tool's `output`. */
export function relaysReply({ http, graphql, soap, grpc }: Partial<MethodConfigs>): boolean {
  return (http ?? graphql ?? soap ?? grpc) !== undefined;
}

/** The part of a project's settings that methods rely on. */
export interface Connections {
  apis?: Record<string, Api>;
  providers?: Record<string, Provider>;
  egress?: { allow: string[] };
  sdk?: { packages: { name: string; shared?: boolean }[] };
}
