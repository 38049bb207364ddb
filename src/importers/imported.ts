import type { Api, BindSource, MethodConfigs, Setting } from '../catalog/config.js';
import type { Tool } from '../catalog/model.js';
import type { SchemaObject, Schemas } from '../schema/schema.js';
import type { Evidence } from './evidence.js';

/** One operation of an API, as an importer read it. */
export interface Operation {
  /** Names it for people, and finds its file again on the next import: `GET /pets/{id}`. */
  id: string;
  /** What the API calls it, in any letter case. Its words decide the tool's name and class. */
  name: string;
  /** What the protocol says of its effect: a GET or a query is `safe`, and a POST `creates`. Without it, only its words tell. */
  effect?: 'safe' | 'creates' | 'changes';
  /** The last fixed segment of its path, which may be a verb or say what is created. */
  subject?: string;
  /** What else the source says that bears on its class. */
  evidence?: Evidence;
  title?: string;
  description?: string;
  deprecated?: boolean;
  tags?: string[];
  /** A shared schema is referred to as `#/schemas/<name>`. */
  input: SchemaObject;
  output?: SchemaObject;
  /** Without one, the tool gets a handler stub. */
  method?: Partial<MethodConfigs>;
  /** What the source says of it, by part. Any change to one is drift, which fails `import update --check`. */
  watched?: Record<string, unknown>;
  /** How it is reached, if not with the API's own address and credentials. It gets an API of its own, named after `name`. */
  connection?: { name: string; api: Partial<Api> };
  /** Arguments that are credentials, which the server fills in. */
  bind?: Record<string, BindSource>;
  /** What its description says and its tool does not do, each as a sentence. The summary counts equal ones together. */
  notes?: string[];
}

/** What an importer makes of a source. */
export interface Imported {
  title?: string;
  /** Without one, the tools connect to nothing. Its `baseUrl` is missing if the source names none. */
  api?: Partial<Api>;
  operations: Operation[];
  /** By names of letters, digits, `_`, `.` and `-`. */
  schemas: Schemas;
  /** Each tag's description. */
  tags?: Record<string, string>;
  skipped: { id: string; reason: string }[];
  /** Whatever else a person should know, such as a part of an operation that was left out. */
  notes?: string[];
  mergeRules?: MergeRules;
  /** For `--check`: the project's tools that no longer work for a cause that no operation shows, each as "NAME, whose …". */
  faultsIn?(tools: Tool[]): Promise<string[]>;
}

/** What a later import must know of the method's configuration, to merge it with a person's edits. */
export interface MergeRules {
  /** The key that chooses the result's fields. Where a person has changed it, `output` stays theirs. */
  selection?: string;
  /** The key that gives the result another shape by being there. */
  envelope?: string;
  /** The key that places each argument, and without which the request is all the arguments. */
  mapping?: string;
  /** Whether the configuration, or a part of it, names an argument, if it does not do so as a template would. */
  uses?(request: unknown, argument: string): boolean;
}

/** How a server is started. */
export type Launch = Pick<Api, 'command' | 'env'>;

/** What an importer is given. A source that is not what it claims to be is a `SetupError` that names the cause. */
export interface ImportContext {
  /** A path or an http(s) URL, as it was typed. */
  source: string;
  isUrl: boolean;
  /** The name for environment variables, such as `SHOP`, once the importer knows the source's title. */
  envPrefix(title: string | undefined): string;
  /** The address that a person gave, to which every operation is to be sent. */
  baseUrl?: Setting;
  /** The server to start and ask, in place of reading `source`. */
  command?: Launch;
  /** The API's entry in `toolc.yaml`, without its imports, if it has one and its name is known. */
  declared?: Api;
  /** The database that is to describe a file of SQL. A path in its URL starts at `root`. */
  database?: { name: string; url: Setting; root: string };
  /** The tools are a tenant's, which cannot read the environment, and have the one API that the tenant set up. */
  isTenantDefined?: boolean;
  /** Resolves a reference that stands in the document at `from`. One in a fetched document never leads to a file. */
  locate(reference: string, from: string): string;
  /** The text at a path or a URL. With `post`, the answer to that JSON. */
  readText(location: string, post?: { json: unknown }): Promise<string>;
  /** Goes through the outbound guard. A body is text. */
  fetch(url: string | URL, init?: RequestInit): Promise<Response>;
  /** Parses JSON or YAML. */
  parse(text: string, location: string): unknown;
  /** Whether `--include` and `--tag` want an operation. One that they do not need not be read. */
  wants(operation: Pick<Operation, 'id' | 'name' | 'tags'>): boolean;
  progress(done: number, total: number): void;
}

export type Importer = (context: ImportContext) => Promise<Imported>;

/** Ends the reading of one operation. The others are still imported. */
export class ImportError extends Error {}
