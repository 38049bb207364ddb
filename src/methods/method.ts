import type { MethodConfigs, MethodName, MethodSettings } from '../catalog/config.js';
import type { SchemaObject, Schemas } from '../schema/schema.js';
import type { CheckModule } from './check-context.js';
import type { Prepare } from './execution.js';

/**
 * All that the rest of toolc knows of an execution method. Every process loads every descriptor, so code of any weight
 * stays behind `check`, `run` and `importKind`.
 */
export interface Method<Name extends MethodName> extends Traits<KeyOf<MethodConfigs[Name]>> {
  settings: Name extends keyof MethodSettings ? OwnSettings<MethodSettings[Name]> : null;
  check(): Promise<CheckModule<MethodConfigs[Name]>>;
  run(): Promise<{ prepare: Prepare<Name> }>;
}

/** A descriptor, whichever method's it is. */
export interface AnyMethod extends Traits<string> {
  name: MethodName;
  settings: OwnSettings<unknown> | null;
  check(): Promise<CheckModule<unknown>>;
  run(): Promise<{ prepare: Prepare<MethodName> }>;
}

type KeyOf<Config> = Config extends object ? keyof Config & string : never;

/** `Key` is a key of the method's configuration. */
interface Traits<Key extends string> {
  /** Its place in the lists that people read. Without one, it comes last. */
  order?: number;
  /** The JSON Schema of its configuration. It may refer to the `$defs` of `catalog/format/tool.json`. */
  format: SchemaObject;
  /** More `$defs`, for `format`. */
  definitions?: Schemas;
  /** The kind by which `toolc import` names the `importer` that `import/index.ts` in its folder exports. */
  importKind: string | null;
  /** No tenant can store or import a tool of it, so a build has its code only if the project has such a tool. */
  isProjectOnly?: true;
  /** Whether the result is a service's reply, which is passed on even if it misses the tool's `output`. */
  relaysReply: boolean;
  /** Whether a call takes up a worker thread, of which one tenant gets only some. */
  runsInWorker: boolean;
  /** The key that says where arguments are sent: an address, or with `names`, the name of such a thing in `toolc.yaml`. */
  destination: { key: Key; names?: string } | null;
  /** The keys that hold an HTTP request's parameters, which an API may set too. */
  parameters: { [Place in 'header' | 'query' | 'cookie']?: Key };
  /** The other keys under which an argument has an entry of its own, which `breaking` expects to come and go with it. */
  mappings: Key[];
  /** The keys that hold a JSON Schema, which is checked and bundled as `output` is. */
  schemas: Key[];
}

/** A method's section of `toolc.yaml`, which has the method's name. */
interface OwnSettings<Settings> {
  format: SchemaObject;
  /** What the catalog keeps of a section that fits `format`. */
  compile(written: unknown): Settings;
  /** What the section allows. `breaking` reports each new item as "ITEM is now WORDS", under `code`. */
  grants: {
    code: 'package-allowed' | 'shared-set' | 'egress-widened' | 'origin-changed';
    words: string;
    items(settings: Settings): string[];
  }[];
}
