/** For each organization. */
export const MAX_RECORDS = { tool: 2000, api: 100, provider: 100 };
export const MAX_STORED_MB = 32;
/** Of the bodies of changes that have not ended. One slow import holds up all that come after it. */
export const MAX_WAITING_MB = 16;

export const MAX_DEFINITION_KB = 256;
export const MAX_PARAMETERS_KB = 64;
export const MAX_PROTO_KB = 1024;
/** An output schema only describes a service's reply, so an import leaves off one that would crowd out other tools. */
export const MAX_IMPORTED_OUTPUT_KB = 8;
