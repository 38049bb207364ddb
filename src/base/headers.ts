export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const OWN_HEADERS = /^(host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect)$/i;

export function isSettableHeader(name: string): boolean {
  return HEADER_NAME.test(name) && !OWN_HEADERS.test(name);
}
