import type { MethodCheck } from './check.js';
import type { SdkConfig } from './config.js';

export const checkSdk: MethodCheck<SdkConfig> = (_config, _context) => {};
