// The execution methods. Nothing else imports from a method's folder.
export { code } from './code/index.js';
export { graphql } from './graphql/index.js';
export { grpc } from './grpc/index.js';
export { http } from './http/index.js';
export { llm } from './llm/index.js';
export { mcp } from './mcp/index.js';
export { sdk } from './sdk/index.js';
export { soap } from './soap/index.js';
export { sql } from './sql/index.js';
