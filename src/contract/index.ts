// `toolc/testing`: the contract checks that the generated test calls.
export {
  type CheckName,
  type CheckResult,
  type ContractSuite,
  contractSuite,
  describeFailure,
  type SuiteOptions,
} from './checks/suite.js';
