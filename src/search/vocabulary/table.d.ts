/** Written into dist/ by scripts/build-vocabulary.ts, and named under `imports` in package.json. */
declare module '#vocabulary' {
  /**
   * A line for each key, as in `refund:7reimburs,3credit`, where the digits 0 to 9 stand for the weights 0.1 to 1. It is
   * in Brotli and base64, since every `toolc build` holds it.
   */
  const packed: string;
  export default packed;
}
