// `toolc/server`: what generated servers call.
export type { IncomingMessage as NodeRequest } from 'node:http';
export type { ApprovalRequest } from '../runtime/approvals/approval.js';
export type { CallerClaims } from '../runtime/caller.js';
export type { PersonClaims, ServerOptions, ToolSource } from './options.js';
export { createToolServer, type ToolServer } from './tool-server.js';
