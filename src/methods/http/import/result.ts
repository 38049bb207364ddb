import { HEADER_NAME } from '../../../base/headers.js';
import { isObject, type JsonObject, valueAt } from '../../../base/json.js';
import { distinctBy } from '../../../base/lists.js';
import { essenceOf, isJsonType, isMediaType, sequenceOf } from '../../../base/media-types.js';
import { isSchemaObject, type Schema, type SchemaObject } from '../../../schema/schema.js';
import { SECRET_HEADER } from '../../parameters.js';
import { AS_JSON, chooseMedia, type Media, type Reading, typesIn } from './content.js';

/** Headers that are about the exchange, and not about what was asked for. */
const NOISE = new RegExp(
  [
    'rate-?limit|quota|retry-after|throttl|usage|latency|^access-control-|^cross-origin-|^x-(frame|xss|content-type|powered|cache|runtime)',
    '(request|interaction|activity)-?id|correlation|trac(e|ing)|timing|response-time|^x-b3-|^cf-|security|policy|api-version|^x-ms-version$',
    '^(date|server|vary|via|age|expires|pragma|connection|keep-alive|cache-control|transfer-encoding|accept-ranges)$',
    '^content-(encoding|language)$',
  ].join('|'),
);
/** What says where the next page or the new thing is, or how many there are. */
const NEEDED =
  /^link$|location$|async-?operation|(^|-)(next|prev|previous)(-|$|token|link|url|key)|cursor|continuation|marker$|pag(e|ing|ination)|total|(^|-)count$|offset|(has|-)more|scroll|^content-range$/;
/** These describe the body, which speaks for itself. */
const OF_THE_BODY = /^(content-(type|length|disposition|md5)|etag|last-modified)$/;
const PREFERRED = [
  ...AS_JSON,
  (essence: string) => essence === '*/*',
  (essence: string) => sequenceOf(essence) !== undefined,
];

export interface Result {
  output?: SchemaObject;
  accept?: string;
  responseHeaders?: string[];
}

interface Circumstances {
  isHead: boolean;
  /** Whether a write asks for the version of what this gives. */
  needsEtag(): boolean;
}

export function readResult(
  { responses, produces, callbacks }: JsonObject,
  circumstances: Circumstances,
  reading: Reading,
): Result {
  const { documents, notes } = reading;
  const replies = Object.entries(isObject(responses) ? responses : {})
    .filter(([status]) => status.startsWith('2'))
    .map(([status, response]) => {
      const { content, headers } = documents.follow(response);
      const media = status === '204' || circumstances.isHead ? undefined : chooseMedia(content, PREFERRED, reading);
      return { status, media, headers: typesIn(headers).map((name) => name.toLowerCase()) };
    });
  if (typesIn(callbacks).length > 0) notes.add('The service calls back later, which a tool does not receive.');
  if (valueAt(responses, ['101'])) notes.add('The reply switches to another protocol, which a tool cannot follow.');

  const bodies = replies.map(({ status, media }) =>
    media ? bodyOf(media, reading) : status === '204' ? NOTHING : undefined,
  );
  const isKnown = bodies.some(Boolean) && replies.every(({ media }, index) => bodies[index] || !media);
  const branches = distinctBy(
    bodies.map((schema = NOTHING) => schema),
    JSON.stringify,
  );
  const body = isKnown ? [branches.length > 1 ? { anyOf: branches } : branches[0]].find(isSchemaObject) : undefined;

  const isBare = replies.every(({ media }) => !media);
  const declared = [...new Set(replies.flatMap(({ headers }) => headers))];
  const withFate = (fate: Fate) => declared.filter((name) => fateOf(name, isBare, circumstances) === fate);
  const [kept, secret, left] = [withFate('kept'), withFate('secret'), withFate('left')];
  if (secret.length > 0) notes.add(`Reply headers that may hold a credential are not returned: ${secret.join(', ')}.`);
  if (left.length > 0)
    notes.add(`These reply headers are not returned unless "responseHeaders" names them: ${left.join(', ')}.`);
  const offered = Array.isArray(produces) ? Object.fromEntries(produces.map((type) => [type, {}])) : undefined;
  const accept = acceptOf(replies.find(({ media }) => media)?.media ?? chooseMedia(offered, PREFERRED, reading));
  if (kept.length === 0) return { accept, output: body };
  const headers: SchemaObject = {
    type: 'object',
    properties: Object.fromEntries(kept.map((name) => [name, { type: 'string' }])),
  };
  return {
    accept,
    responseHeaders: kept,
    output: { type: 'object', properties: { body: body ?? {}, headers }, required: ['body', 'headers'] },
  };
}

const NOTHING: Schema = { type: 'null' };

/** The schema of a reply that the tool parses. */
function bodyOf({ type, schema, isList }: Media, { schemas, notes }: Reading): Schema | undefined {
  const essence = essenceOf(type);
  if (sequenceOf(type) === 'events') notes.add('The reply is a stream of events, which is returned only once it ends.');
  if (isList || isJsonType(type) || essence === '*/*') return schema ? schemas.convert(schema, 'output') : undefined;
  if (schemas.partsOf(schema).some((part) => part.properties ?? part.items))
    notes.add(`The reply is ${essence}, which is returned unparsed: its schema is not used.`);
  return undefined;
}

/** A request asks for JSON or else anything, unless the service needs to hear more than that. */
function acceptOf(media: Media | undefined): string | undefined {
  if (!media || !isMediaType(media.type)) return undefined;
  return media.isList || /;|\+json/.test(media.type) ? media.type : undefined;
}

type Fate = 'kept' | 'noise' | 'secret' | 'left';

/** Where there is no body, the headers are the whole answer. */
function fateOf(name: string, isBare: boolean, { isHead, needsEtag }: Circumstances): Fate {
  if (SECRET_HEADER.test(name) && !name.startsWith('access-control-')) return 'secret';
  if (!HEADER_NAME.test(name) || NOISE.test(name)) return 'noise';
  if (NEEDED.test(name)) return 'kept';
  if (OF_THE_BODY.test(name)) return isHead || (name === 'etag' && needsEtag()) ? 'kept' : 'noise';
  if (/token|key|signature|session|credential|jwt|auth/.test(name)) return 'secret';
  return isHead || (isBare && /(^|[-_])(id|url|uri)$/.test(name)) ? 'kept' : 'left';
}
