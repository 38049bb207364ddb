// `toolc`: the compiler as a library.
// Its declarations give `Tool` a field for each method.
import './methods/index.js';

export type { Catalog, Tool } from './catalog/model.js';
export { type Compilation, compile } from './compiler/compile.js';
export type { Diagnostic } from './compiler/load/sources.js';
export { type Change, diff } from './contract/breaking/diff.js';
export { type Adapted, adapt, checkDialect, InvalidArguments } from './dialects/adapt.js';
export type { Dialect } from './dialects/providers/index.js';
export type { Schema, SchemaObject } from './schema/schema.js';
