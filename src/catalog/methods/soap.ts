import type { MethodCheck } from './check.js';
import type { SoapConfig } from './config.js';

export const checkSoap: MethodCheck<SoapConfig> = (_config, _context) => {};
