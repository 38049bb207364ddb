// Limits guessing in such a way that a stranger's attempts do not use up the owner's.

import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import { Failure } from '../../base/failures.js';
import { newSecret } from '../../base/ids.js';
import { DAY_MS } from '../../base/time.js';
import { ExpiringRecords } from '../../store/expiring-records.js';
import { isPassword } from '../../store/passwords.js';
import type { User } from '../../store/users.js';
import type { Visit } from './visit.js';

const DEVICE_COOKIE = 'toolc_device';
const KNOWN_FOR_MS = { browser: 365 * DAY_MS, address: 30 * DAY_MS };
const A_MINUTE = { fromAnAddress: 30, atAnAccount: 10, firstTries: 20, furtherTries: 20 };
const MAX_WAITING = 50;

/** A hash holds one of the four threads that Node also reads files and resolves names on, so there are two at most. */
const lanes = { known: pLimit(1), unknown: pLimit(1) };
/** Each address has one place in a lane, so that its attempts wait for each other and not in front of everyone. */
const turns = new LRUCache<string, LimitFunction>({ max: 1000, memoMethod: () => pLimit(1) });

/** Where people have signed in. The records are their user's, so a new password forgets them. */
const placesOf = ({ server }: Visit) => new ExpiringRecords<null>(server.store, 'KnownPlace');
const browserOf = (visit: Visit, account = '') => `${account} in ${visit.cookie(DEVICE_COOKIE)}`;
const addressOf = (visit: Visit, account = '') => `${account} at ${visit.address}`;

export interface Attempt {
  email: string;
  password: string;
  /** Whose address that is, if anyone's. */
  user: User | undefined;
  /** The account that this browser is signed in to already. */
  account: string | undefined;
}

/** Whether the password is right. It throws if there have been too many attempts. */
export async function checkPassword(visit: Visit, { email, password, user, account }: Attempt): Promise<boolean> {
  const places = placesOf(visit);
  const [browser, address] = await Promise.all([browserOf, addressOf].map((of) => places.find(of(visit, user?.id))));
  const isOwnBrowser = user !== undefined && (browser !== undefined || account === user.id);
  if (isOwnBrowser) await visit.throttle({ [`password in a browser of ${email}`]: A_MINUTE.atAnAccount });
  else await throttleStranger(visit, email, address !== undefined);

  const lane = isOwnBrowser ? lanes.known : lanes.unknown;
  const isRight = await turns.memo(isOwnBrowser ? user.id : visit.address)(() => {
    if (lane.pendingCount < MAX_WAITING) return lane(isPassword, password, user?.password_hash);
    throw new Failure('rate_limit_exceeded', 'Too many people are signing in. Try again in a few seconds.');
  });
  if (isRight && user) await rememberPlace(visit, user.id);
  return isRight;
}

async function throttleStranger(visit: Visit, email: string, isKnownAddress: boolean): Promise<void> {
  const pair = `from ${visit.address} for ${email}`;
  await visit.throttle({
    [`password from ${visit.address}`]: A_MINUTE.fromAnAddress,
    [`password ${pair}`]: A_MINUTE.atAnAccount,
  });
  if (isKnownAddress) return;
  // Addresses' first tries have a share of their own, so a few addresses cannot use up all of an account's.
  const { refusal } = await visit.server.limiter.take({ org: '', credentialId: `first try ${pair}`, rate: 1 }, 1);
  const share = refusal ? 'furtherTries' : 'firstTries';
  await visit.throttle({ [`${share} for ${email}`]: A_MINUTE[share] });
}

export async function rememberPlace(visit: Visit, account: string): Promise<void> {
  visit.setCookie(DEVICE_COOKIE, visit.cookie(DEVICE_COOKIE) || newSecret(), KNOWN_FOR_MS.browser / 1000);
  await Promise.all([
    placesOf(visit).put(browserOf(visit, account), null, KNOWN_FOR_MS.browser, account),
    placesOf(visit).put(addressOf(visit, account), null, KNOWN_FOR_MS.address, account),
  ]);
}
