/** How many tasks may run at once: for one caller and one organization over all replicas, and in one process. */
export const MAX_RUNNING = { caller: 50, organization: 100, process: 1000 };

/** How often a process renews its leases, stores progress, and learns of answers and cancellations. */
export const HEARTBEAT_MS = 1000;
export const LEASE_MS = 10_000;
/** How long a lease that seems to have lapsed is watched. Clocks differ, and a store that was down took no renewals. */
export const LEASE_GRACE_MS = 3 * HEARTBEAT_MS;

/** How long a `deferred` call stays in its request. */
export const DEFERRAL_MS = 1000;
/** How long it stays after a question has ended its round. As a task it could only fail, so its handler gets time to clean up. */
export const CLEANUP_MS = 30_000;
/** How long a server that is stopping waits for its tasks. */
export const DRAIN_MS = 5000;

/** Of the answers that a task has been sent and has not yet taken. */
export const MAX_ANSWERS_LENGTH = 1_000_000;
export const MAX_PROGRESS_LENGTH = 500;
