import { UriTemplate, UriTemplateError, type UriValues } from '../base/uri-template.js';
import { type Block, mediaType } from './content.js';

/**
 * A pointer to a resource, for `withContent` to send in place of a large file. `template` is a tool's `resource`, and
 * `values` fill it in. Its name is taken from the URI, since a link is shown to a model unfenced.
 */
export function link(template: string, values: UriValues = {}, file: { mimeType?: string; size?: number } = {}): Block {
  const uri = expanded(template, values);
  const { mimeType, size } = file;
  if (size !== undefined && !(Number.isSafeInteger(size) && size >= 0))
    throw new TypeError("A link's size is a whole number of bytes.");
  return {
    type: 'resource_link',
    uri,
    name: uri.split('?')[0]?.split('/').findLast(Boolean) as string,
    ...(mimeType !== undefined && { mimeType: mediaType(mimeType) }),
    ...(size !== undefined && { size }),
  };
}

function expanded(template: string, values: UriValues): string {
  try {
    return new UriTemplate(template).expand(values);
  } catch (cause) {
    if (!(cause instanceof UriTemplateError)) throw cause;
    throw new TypeError(`The link ${JSON.stringify(template)} ${cause.message}.`);
  }
}
