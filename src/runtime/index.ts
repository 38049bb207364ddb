// `toolc/runtime`: what handlers import. It loads nothing heavy.
export type { Answer, FormSchema, Question, Root, Sample, SampleRequest } from './asking/types.js';
export type { Caller } from './caller.js';
export { audio, type Block, image, resource, type WithContent, withContent } from './content.js';
export type { Context, Services, ServicesOf } from './context.js';
export { CallError, NotImplemented, ToolError, UpstreamError } from './errors.js';
export { quote } from './fence.js';
export { link } from './link.js';
export type { Log } from './log.js';
export type { CallableBy, CallTool, CallToolOf } from './tool-types.js';
