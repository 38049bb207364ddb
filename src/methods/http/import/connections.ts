import type { JsonObject } from '../../../base/json.js';
import type { Api } from '../../../catalog/config.js';
import type { ImportContext, Operation } from '../../../importers/imported.js';
import { ApiNames } from './api-names.js';
import type { Credentials } from './auth-settings.js';
import { CredentialFinder } from './credentials.js';
import { attempt, type Documents } from './documents.js';
import { EFFECTS, type Listed, parametersOf } from './paths.js';
import type { SchemaConverter } from './schemas.js';
import { Security } from './security.js';
import { Servers } from './servers.js';
import { isIdempotencyHeader, isSetBy, supply } from './supplied.js';

type Read = Pick<Operation, 'input' | 'method' | 'notes'>;

/** How the API is reached, and each operation that is reached in another way. */
export class Connections {
  readonly api: Partial<Api>;
  readonly #servers: Servers;
  readonly #security: Security;
  readonly #finder: CredentialFinder;
  readonly #idempotencyHeader: string | undefined;

  constructor(
    private readonly documents: Documents,
    operations: Listed[],
    schemas: SchemaConverter,
    private readonly context: ImportContext,
    envPrefix: string,
  ) {
    const names = new ApiNames();
    this.#servers = new Servers(documents.root, context, envPrefix, names);
    // Every address is named, imported or not, so that two imports of different operations agree.
    for (const operation of operations) this.#servers.of(operation, []);
    this.#security = new Security(documents, operations, envPrefix, this.#servers.base, names);
    this.#finder = new CredentialFinder(operations, documents, schemas, (place, name) =>
      this.#security.declares(place, name),
    );
    const header = operations.flatMap((it) => attempt(() => parametersOf(it, documents), [])).find(isIdempotencyHeader);
    // A tenant's API has no such setting, so its tools keep the argument.
    this.#idempotencyHeader = context.isTenantDefined ? undefined : (header?.name as string | undefined);
    this.api = this.#apiOf(this.#servers.address, this.#security.main);
  }

  /** Whole once every operation has been read. A tenant sets up an API by hand. */
  get notes(): string[] {
    return [...this.#servers.notes, ...(this.context.isTenantDefined ? [] : this.#security.notes)];
  }

  /** Has `read` make a tool of the parameters that callers give, and adds what the server does. */
  connect<T extends Read>(
    listed: Listed,
    read: (parameters: JsonObject[]) => T,
  ): T & Pick<Operation, 'connection' | 'notes'> {
    const { isTenantDefined } = this.context;
    const notes: string[] = [];
    const own = this.#servers.of(listed, notes);
    const { credentials, name } = this.#security.of(listed, notes);
    const { name: place, ...address } = own ?? { ...this.#servers.address, name: undefined };
    const api = this.#apiOf(address, credentials);
    const fields = this.#finder.of(listed);
    const isSupplied = (it: JsonObject) =>
      isSetBy(isTenantDefined ? credentials : api, it.in, it.name) ||
      fields.some((field) => field.place === it.in && field.name === it.name && field.place !== 'path') ||
      this.#isKey(it, listed);

    const tool = read(parametersOf(listed, this.documents).filter((it) => !isSupplied(it)));
    notes.push(...supply(tool, fields, api, isTenantDefined ? undefined : this.#security));
    const words = [place, name].filter(Boolean).join('_');
    if (isTenantDefined && name && name !== 'public')
      notes.push(`It needs other credentials than the rest of the API: ${name}.`);
    // Without an address of its own it has the API's, which `--base-url` may replace.
    const connection = words && !isTenantDefined ? { name: words, api: { ...api, baseUrl: own?.baseUrl } } : undefined;
    return { ...tool, connection, notes: [...(tool.notes ?? []), ...notes] };
  }

  /** A read is sent no key, so one that it requires stays an argument. */
  #isKey({ in: place, name, required }: JsonObject, { method }: Listed): boolean {
    const isNamed = place === 'header' && String(name).toLowerCase() === this.#idempotencyHeader?.toLowerCase();
    return isNamed && !(required === true && EFFECTS.get(method) === 'safe');
  }

  #apiOf({ baseUrl, query }: Partial<Api>, credentials: Credentials): Partial<Api> {
    const free = Object.entries(query ?? {}).filter(([name]) => !isSetBy(credentials, 'query', name));
    return {
      baseUrl,
      ...credentials,
      ...(free.length > 0 && { query: { ...Object.fromEntries(free), ...credentials.query } }),
      ...(this.#idempotencyHeader && { idempotencyHeader: this.#idempotencyHeader }),
    };
  }
}
