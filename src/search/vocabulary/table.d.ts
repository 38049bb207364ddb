/** Written into dist/ by scripts/build-vocabulary.ts, and named under `imports` in package.json. */
declare module '#vocabulary' {
  /** A line for each key, as in `refund:7reimburs,3credit`. The digits 0 to 9 stand for the weights 0.1 to 1. */
  const table: string;
  export default table;
}
