import { type JsonObject, valueAt } from '../../../base/json.js';
import { listOf, shorten } from '../../../base/words.js';
import type { Api } from '../../../catalog/config.js';
import type { ImportContext } from '../../../importers/imported.js';
import { snakeCase } from '../../../importers/names.js';
import type { ApiNames } from './api-names.js';
import type { Written } from './evidence.js';
import { swaggerServer } from './swagger.js';
import { listIn, text } from './values.js';

/** Where requests go. A query in a server's URL is kept apart, so that it outlasts a change of address. */
type Address = Pick<Partial<Api>, 'baseUrl' | 'query'>;

interface Server {
  /** As it is written. */
  template: string;
  /** With its variables at their defaults. */
  filled: string;
  /** Those defaults, as `name=value`. */
  defaults: string[];
}

/** The addresses of an API and of its operations, with a note for whatever of them is not used. */
export class Servers {
  readonly address: Address;
  readonly notes: string[] = [];
  readonly #first: Server | undefined;

  constructor(
    root: JsonObject,
    private readonly context: ImportContext,
    private readonly envPrefix: string,
    private readonly names: ApiNames,
  ) {
    const [first, ...others] = serversIn(root.swagger ? swaggerServers(root) : root.servers);
    const url = resolve(first?.filled ?? '/', this.#retrievedFrom);
    this.#first = first;
    this.address = { baseUrl: url && withoutQuery(url), query: this.#queryOf(first) };
    if (!first) return;

    if (context.baseUrl) {
      const path = first.filled.replace(/^([^/]*\/\/)?[^/]*|\/?([?#].*)?$/g, '');
      if (path && resolve(text(context.baseUrl) ?? '')?.pathname === '/')
        this.notes.push(`The description's address ends in ${shorten(path, 100)}, and the one given does not.`);
      return;
    }
    if (!url)
      this.notes.push(`The address ${shown(first)} is not a whole http(s) URL: give one in ${envPrefix}_BASE_URL.`);
    else if (first.defaults.length > 0)
      this.notes.push(`The address ${shown(first)} was filled with its defaults: ${first.defaults.join(', ')}.`);
    if (url?.username) this.notes.push('The user name and password in the address were left out: put them in "auth".');
    if (others.length > 0)
      this.notes.push(`Other servers, which --base-url can choose: ${listOf(others.map(shown), 'and', 4)}.`);
  }

  /** What a relative URL, such as a token endpoint's, starts from. */
  get base(): string | undefined {
    return text(this.context.baseUrl) ?? text(this.address.baseUrl);
  }

  /** An operation's own address, with a word that names it, if it is not the API's. */
  of({ item, operation }: Written, notes: string[]): (Address & { name: string }) | undefined {
    const [own, ...others] = [operation.servers, item.servers].map(serversIn).find((it) => it.length > 0) ?? [];
    if (!own || own.filled.replace(/\/$/, '') === this.#first?.filled.replace(/\/$/, '')) return undefined;
    if (this.context.baseUrl) {
      notes.push(`It goes to the address that was given, and not to its own server, ${shown(own)}.`);
      return undefined;
    }
    if (others.length > 0)
      notes.push(`It uses the first of its servers, and not ${listOf(others.map(shown), 'or', 4)}.`);
    if (own.defaults.length > 0) notes.push(`Its address was filled with its defaults: ${own.defaults.join(', ')}.`);
    // A description that was saved to a file is taken to have come from the API's own host.
    const url = resolve(own.filled, this.#retrievedFrom ?? this.base);
    const query = this.#queryOf(own);
    if (url && withoutQuery(url) === this.address.baseUrl && !query && !this.address.query) return undefined;
    const isElsewhere = url && url.origin !== resolve(this.base ?? '')?.origin;
    const words = isElsewhere ? url.hostname.split('.')[0] : (url?.pathname ?? own.template.replace(/^\w+:/, ''));
    const name = this.names.of(`server ${own.filled}`, words ?? '');
    if (url) return { name, baseUrl: withoutQuery(url), query };
    const env = `${this.envPrefix}_${name.toUpperCase()}_BASE_URL`;
    notes.push(`Its address ${shown(own)} is not a whole http(s) URL: give one in ${env}.`);
    return { name, baseUrl: { env }, query };
  }

  get #retrievedFrom(): string | undefined {
    return this.context.isUrl ? this.context.source : undefined;
  }

  #queryOf(server: Server | undefined): Api['query'] {
    const given = resolve(text(this.context.baseUrl) ?? '')?.searchParams;
    const pairs = [...new URLSearchParams(/\?([^#]*)/.exec(server?.filled ?? '')?.[1])]
      .filter(([name]) => !given?.has(name))
      .map(([name, value]) => [
        name,
        value.includes('{') ? { env: `${this.envPrefix}_${snakeCase(name).toUpperCase()}` } : value,
      ]);
    return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
  }
}

const shown = ({ template }: Server): string => shorten(template.replace(/(?<=\/\/)[^/]*@/, ''), 100);
const withoutQuery = (url: URL): string => url.origin + url.pathname.replace(/\/$/, '');

function resolve(address: string, from?: string): URL | undefined {
  // A host without a scheme takes that of the description, and a file has none.
  const base = from ?? (address.startsWith('//') ? 'https://host' : undefined);
  if (/^[^?]*\{/.test(address) || !URL.canParse(address, base)) return undefined;
  return [new URL(address, base)].find(({ protocol }) => /^https?:$/.test(protocol));
}

/** Without those that are only another's twin in plain HTTP, where a credential could be overheard. */
function serversIn(written: unknown): Server[] {
  const servers = listIn(written).flatMap((server): Server[] => {
    const template = text(valueAt(server, ['url']))?.trim();
    const defaults: string[] = [];
    const filled = template?.replace(/\{([^{}]+)\}/g, (mark, name) => {
      const value = valueAt(server, ['variables', name, 'default']);
      if (value !== undefined && value !== null) defaults.push(`${name}=${value}`);
      return String(value ?? mark);
    });
    return template ? [{ template, filled: filled as string, defaults }] : [];
  });
  const byAddress = new Map(servers.map((server) => [server.filled, server]));
  return [
    ...new Set(
      servers.map(
        ({ filled }) => (byAddress.get(filled.replace(/^http:/, 'https:')) ?? byAddress.get(filled)) as Server,
      ),
    ),
  ];
}

/** Swagger has no variables, and Azure's descriptions add them in an extension. */
function swaggerServers(root: JsonObject): unknown[] {
  const { hostTemplate, useSchemePrefix, parameters } = (root['x-ms-parameterized-host'] ?? {}) as JsonObject;
  if (!text(hostTemplate)) return [{ url: swaggerServer(root) }];
  const url =
    useSchemePrefix === false
      ? `${hostTemplate}${root.basePath ?? ''}`
      : swaggerServer({ ...root, host: hostTemplate });
  return [{ url, variables: Object.fromEntries(listIn(parameters).map((it) => [valueAt(it, ['name']), it])) }];
}
