const PAGING =
  /(^| )(cursor|token|next|prev|previous|page|marker|continuation|after|before|bookmark|more|total|offset|signature|etag|id|key)( |$)/;
/** The first few also end words that are written as one, such as `skiptoken` and `apikey`. */
const OPAQUE =
  /(token|cursor|key|signature|secret|(^| )(id|handle|hash|digest|nonce|ticket|session|state|challenge|credential|password|assertion))s?( |$)/;
const MAX_NAME_LENGTH = 64;

const wordsOf = (name: string): string =>
  name.replace(/[\W_\d]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, ' ').toLowerCase();

/** Whether a field belongs on every page of its object, as a cursor does. A name with a digit is more likely a map's key. */
export function isHandleName(name: string): boolean {
  return name.length <= MAX_NAME_LENGTH && !/\d/.test(name) && PAGING.test(wordsOf(name));
}

/** Whether the keys above a value say that a later call may need it as it is, however much it looks like a file. */
export function isOpaqueValue(keys: string[]): boolean {
  const name = keys.findLast((key) => !/^values?$/i.test(key)) ?? '';
  return name.length <= MAX_NAME_LENGTH && [PAGING, OPAQUE].some((words) => words.test(wordsOf(name)));
}
