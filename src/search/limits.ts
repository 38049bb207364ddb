/** How many matches a search gives unless it asks for more, and the most that it may ask for. */
export const DEFAULT_LIMIT = 5;
export const MAX_LIMIT = 50;

/** In characters. A longer query is searched by its start. */
export const MAX_QUERY_LENGTH = 2000;
