// MCP's constants, for toolc as a server and as a client.

/** Keys of a request's `_meta`. */
export const VERSION_KEY = 'io.modelcontextprotocol/protocolVersion';
export const CAPABILITIES_KEY = 'io.modelcontextprotocol/clientCapabilities';

// JSON-RPC's error codes, and MCP's own.
export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;
export const HEADER_MISMATCH = -32020;
export const MISSING_CAPABILITY = -32021;
export const UNSUPPORTED_VERSION = -32022;
/** Only in 2025-11-25. */
export const URL_ELICITATION_REQUIRED = -32042;
/** Only in the older era. */
export const RESOURCE_NOT_FOUND = -32002;
