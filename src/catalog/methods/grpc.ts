import type { MethodCheck } from './check.js';
import type { GrpcConfig } from './config.js';

export const checkGrpc: MethodCheck<GrpcConfig> = (_config, _context) => {};
