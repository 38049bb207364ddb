import { hash } from 'node:crypto';
import type { Caller } from '../../runtime/caller.js';
import type { Notification } from './feature.js';
import type { Peer } from './peer.js';

export const LIST_NAMES = ['tools', 'prompts', 'resources'] as const;
export type ListName = (typeof LIST_NAMES)[number];

export interface ListSource {
  /** Whether the server has such a list, or may come to. */
  has(name: ListName): boolean;
  /** Is the same for as long as the organization's tools are. */
  version(org: string): Promise<number>;
  /** The list as the peer would be sent it. */
  read(name: ListName, peer: Peer): Promise<Buffer | string>;
}

const digestOf = (list: Buffer | string) => hash('sha256', list, 'base64url').slice(0, 16);

/** Tools are listed from shared bytes, so all who have one grant share the hashing too. */
const digests = new WeakMap<Buffer, string>();

/** Compares the lists themselves, so that a change to what a caller cannot see tells it nothing. */
export class ListWatch {
  /** A digest for each of `names`. */
  #seen: string[] | undefined;
  #version: number | undefined;
  #events = 0;

  /** With `lastEventId`, it goes on from the lists of an earlier stream, which any process may have served. */
  constructor(
    private readonly source: ListSource,
    private readonly names: readonly ListName[],
    private readonly peer: Peer,
    lastEventId?: string,
  ) {
    this.#seen = lastEventId?.split('.').slice(2);
  }

  async begin(): Promise<void> {
    if (!this.#seen) await this.poll(this.peer.caller);
  }

  async isStale(): Promise<boolean> {
    return this.names.length > 0 && this.#version !== (await this.source.version(this.peer.caller.org));
  }

  async poll(caller: Caller): Promise<Notification[]> {
    const version = await this.source.version(caller.org);
    const peer: Peer = Object.create(this.peer, { caller: { value: caller } });
    const now = await Promise.all(this.names.map((name) => this.#digest(name, peer)));
    const before = this.#seen ?? now;
    [this.#seen, this.#version] = [now, version];
    return this.names.flatMap((name, i) =>
      now[i] === before[i] ? [] : { method: `notifications/${name}/list_changed` },
    );
  }

  /** Is unique, and holds all that another process needs to resume the stream. */
  eventId(): string {
    return [this.peer.requestId, this.#events++, ...(this.#seen ?? [])].join('.');
  }

  async #digest(name: ListName, peer: Peer): Promise<string> {
    const list = await this.source.read(name, peer);
    if (typeof list === 'string') return digestOf(list);
    if (!digests.has(list)) digests.set(list, digestOf(list));
    return digests.get(list) as string;
  }
}
