import { UriTemplate, UriTemplateError, type UriValues } from '../base/uri-template.js';
import { type Block, mediaType, type WithContent, withContent } from './content.js';

type Link = Extract<Block, { type: 'resource_link' }>;

/**
 * A pointer to a resource, to send in place of a large file: return it, or give it to `withContent`. `template` is a
 * tool's `resource`, and `values` fill it in. Its name is taken from the URI, since a link reaches a model unfenced.
 */
export function link(
  template: string,
  values: UriValues = {},
  { mimeType, size }: { mimeType?: string; size?: number } = {},
): Link & WithContent<{ uri: string }> {
  const uri = expanded(template, values);
  if (size !== undefined && !(Number.isSafeInteger(size) && size >= 0))
    throw new TypeError("A link's size is a whole number of bytes.");
  const block: Link = {
    type: 'resource_link',
    uri,
    name: uri.split('?')[0]?.split('/').findLast(Boolean) as string,
    ...(mimeType !== undefined && { mimeType: mediaType(mimeType) }),
    ...(size !== undefined && { size }),
  };
  // As a block it is serialised without its result.
  return Object.defineProperty({ ...block, ...withContent({ uri }, block) }, 'result', { enumerable: false });
}

function expanded(template: string, values: UriValues): string {
  try {
    return new UriTemplate(template).expand(values);
  } catch (cause) {
    if (!(cause instanceof UriTemplateError)) throw cause;
    throw new TypeError(`The link ${JSON.stringify(template)} ${cause.message}.`);
  }
}
