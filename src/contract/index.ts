// `toolc/testing`: `callTool` for unit tests, and the contract checks that the generated test calls.
export { CallError } from '../runtime/errors.js';
export type { CallToolOptions } from '../runtime/tool-types.js';
export { callTool } from './call-tool.js';
export {
  type CheckName,
  type CheckResult,
  type ContractSuite,
  contractSuite,
  describeFailure,
  type SuiteOptions,
} from './checks/suite.js';
