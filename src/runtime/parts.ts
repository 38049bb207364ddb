import type { Catalog } from '../catalog/model.js';
import type { Store } from '../store/store.js';
import type { ApprovalRequest, Approver } from './approvals/approval.js';
import type { CredentialFor } from './caller.js';
import type { Searcher } from './listing.js';
import type { Log } from './log.js';
import type { Observer } from './observe/observer.js';
import type { RateLimiter } from './rate-limit.js';
import type { HandlerLoader, ServedTool } from './served-tool.js';

/** What a server lends to its runtime. */
export interface RuntimeParts {
  catalog: Catalog;
  handlers: Record<string, HandlerLoader>;
  services: unknown;
  log: Log;
  store: Store;
  observer: Observer;
  limiter: RateLimiter;
  /** An organization's own tool of that name. A compiled one comes before it. */
  storedTool(org: string, name: string): Promise<ServedTool | undefined>;
  searcher(): Promise<Searcher>;
  /** How a person stands now; nothing if they have been removed. */
  findPerson(account: string): Promise<Approver | undefined>;
  options: {
    credentialFor?: CredentialFor;
    onApprovalNeeded?(request: ApprovalRequest): unknown;
    waitUntil?(work: Promise<unknown>): void;
  };
}
