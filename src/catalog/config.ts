// How a tool runs without a handler, and what it connects to.
import type { SchemaObject } from '../schema/schema.js';

export interface FromEnv {
  env: string;
}

/** Text that is written in place or read from the environment. */
export type Setting = string | FromEnv;

/** Where the server takes a bound argument from. */
export type BindSource = 'caller.org' | 'caller.subject' | `caller.claims.${string}` | FromEnv | { value: unknown };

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
    }
  | ConnectionAuth
  | { type: 'caller' };

/** Each person, or each organization, connects an account by OAuth's authorization code grant. */
export interface ConnectionAuth {
  type: 'connection';
  authorizationUrl: Setting;
  tokenUrl: Setting;
  clientId: Setting;
  /** A public client has none. */
  clientSecret?: Setting;
  scopes?: string[];
  per?: 'person' | 'organization';
}

/** One file's text, or several files' by the names that they import each other by. */
export type ProtoDefinition = string | Record<string, string>;

export interface Api {
  /** It has this or a `command`. */
  baseUrl?: Setting;
  /** The program and the arguments that start an MCP server, and the variables that it is given. */
  command?: Setting[];
  env?: Record<string, Setting>;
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

export interface Database {
  /** `postgres://…` or `sqlite:PATH`. */
  url: Setting;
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

/** Each method's configuration, by its key in a tool, which has at most one. A method adds its own entry from its folder. */
// biome-ignore lint/suspicious/noEmptyInterface: declarations are merged into it
export interface MethodConfigs {}

export type MethodName = keyof MethodConfigs;

/** Likewise for the methods that have a section of their own in `toolc.yaml`. */
// biome-ignore lint/suspicious/noEmptyInterface: declarations are merged into it
export interface MethodSettings {}

/** The part of a project's settings that methods rely on. */
export interface Connections extends Partial<MethodSettings> {
  apis?: Record<string, Api>;
  providers?: Record<string, Provider>;
  databases?: Record<string, Database>;
  egress?: { allow: string[] };
}
