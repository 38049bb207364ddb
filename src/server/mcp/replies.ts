import { VERSION } from '../../base/version.js';
import type { Catalog } from '../../catalog/model.js';
import type { Era } from './eras.js';
import { openResult, type Reply, type RequestId } from './json-rpc.js';

const SERVER_INFO = 'io.modelcontextprotocol/serverInfo';
const CACHING = { ttlMs: 60_000, cacheScope: 'private' };

/** Puts a result's own members between those that every result of its era has. */
export class Replies {
  readonly serverInfo: object;
  readonly endings: Record<Era, { result: string; cacheable: string }>;
  readonly #afterMeta: Record<Era, string>;

  constructor(catalog: Catalog) {
    this.serverInfo = { name: catalog.name, version: VERSION };
    const complete = { resultType: 'complete', _meta: { [SERVER_INFO]: this.serverInfo } };
    const ending = (members: object) => `,${JSON.stringify(members).slice(1)}}`;
    this.endings = {
      modern: { result: ending(complete), cacheable: ending({ ...complete, ...CACHING }) },
      legacy: { result: '}}', cacheable: '}}' },
    };
    this.#afterMeta = {
      modern: `,${JSON.stringify(complete._meta).slice(1)},"resultType":"complete"}}`,
      legacy: '}}}',
    };
  }

  /** Ends a result whose members are JSON text. If the last of them is a `_meta`, the era's own joins that. */
  close(members: string, era: Era, hasMeta: boolean): string {
    return hasMeta ? members.slice(0, -1) + this.#afterMeta[era] : members + this.endings[era].result;
  }

  result(id: RequestId, era: Era, members: object): Reply {
    return reply(id, members, this.endings[era].result);
  }

  /** A result of the newest era that has a type of its own, or more in its `_meta`. */
  typed(id: RequestId, resultType: string, members: object, meta?: object): Reply {
    return reply(id, { resultType, ...members, _meta: { ...meta, [SERVER_INFO]: this.serverInfo } }, '}}');
  }

  /** For what a client may keep for a while, such as a list. */
  cacheable(id: RequestId, era: Era, members: object): Reply {
    return reply(id, members, this.endings[era].cacheable);
  }
}

function reply(id: RequestId, members: object, ending: string): Reply {
  const own = JSON.stringify(members).slice(1, -1);
  return { status: 200, text: openResult(id) + own + (own ? ending : ending.replace(/^,/, '')) };
}
