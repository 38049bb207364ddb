import { UriTemplate } from '../../base/uri-template.js';
import type { Tool } from '../../catalog/model.js';
import { type Field, gained } from './fields.js';

/** A resource hands nobody more power: whoever may read it may call its tool. */
export function resourceChanges({ before: { resource: was }, after: { resource: is }, note }: Field<Tool>) {
  if (!was) return [note('setting-changed', `It is now also the resource ${is?.uri}.`)];
  if (!is) return [note('resource-removed', `It is no longer the resource ${was.uri}.`)];
  const lead = `Its resource was ${was.uri}, and is now ${is.uri}`;
  return [
    was.uri !== is.uri &&
      (keepsUris(new UriTemplate(was.uri), new UriTemplate(is.uri))
        ? note('setting-changed', `${lead}.`)
        : note('resource-removed', `${lead}, so URIs that clients hold stop working or change their meaning.`)),
    was.mimeType !== is.mimeType && note('behavior-changed', "Its resource's media type changed."),
  ];
}

function keepsUris(was: UriTemplate, is: UriTemplate): boolean {
  const keeps = (part: UriTemplate['parts'][number], index: number) => {
    const now = is.parts[index];
    if (typeof part === 'string' || typeof now !== 'object') return part === now;
    return part.name === now.name && (now.isPath || !part.isPath);
  };
  return was.parts.length === is.parts.length && was.parts.every(keeps) && gained(is.query, was.query).length === 0;
}
