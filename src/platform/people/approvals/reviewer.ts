// Who is at an approval's page. A password opens that one approval, and starts no session.

import { html } from 'hono/html';
import { newSecret } from '../../../base/ids.js';
import type { Approval } from '../../../runtime/approvals/approval.js';
import { mayDecide } from '../../../runtime/approvals/index.js';
import { ExpiringRecords } from '../../../store/expiring-records.js';
import { DEVELOPER, findPerson, type Person } from '../person.js';
import { currentPerson, personByPassword, showSignIn, signedIn } from '../sign-in.js';
import type { Visit } from '../visit.js';

const PASS_MS = 15 * 60_000;
const PURPOSE = 'Enter your password to review a call. It opens only this call, and leaves nobody signed in.';

/** A pass is its person's record, so a new password ends it. */
const passesOf = ({ server }: Visit) => new ExpiringRecords<string>(server.store, 'ApprovalPass');
const cookieOf = ({ id }: Approval) => `toolc_pass_${id}`;
const passOf = (visit: Visit, approval: Approval) => `${approval.id} ${visit.cookie(cookieOf(approval))}`;

async function endPass(visit: Visit, approval: Approval): Promise<void> {
  await passesOf(visit).delete(passOf(visit, approval));
}

/** What a person has written, which outlasts their pass. A decision does not: they make it again. */
const writtenIn = (form?: URLSearchParams) =>
  [...(form ?? [])].filter(([name, value]) => (name === 'reason' && value !== '') || name.startsWith('field:'));

/** Gives the person, or else the answer: a step of entering their password, which ends back at this page. */
export async function reviewerOf(visit: Visit, approval: Approval): Promise<Person | Response> {
  if (visit.server.options.authenticatePerson) return signedIn(visit, PURPOSE);
  const form = await visit.posted();
  if (form?.has('sign_out')) {
    await endPass(visit, approval);
    return visit.redirect(visit.url);
  }
  const person = await (form?.has('password') ? admit(visit, approval, form) : recognize(visit, approval, form));
  if (!(person instanceof Response)) visit.shownFor = person.account;
  return person;
}

async function admit(visit: Visit, approval: Approval, form: URLSearchParams): Promise<Person | Response> {
  const person = await personByPassword(visit, form, {
    async start(account) {
      visit.setCookie(cookieOf(approval), newSecret(), PASS_MS / 1000, visit.arrival.path);
      await passesOf(visit).put(passOf(visit, approval), account, PASS_MS, account);
    },
    end: () => endPass(visit, approval),
  });
  const hasWritten = writtenIn(form).length > 0;
  if (person instanceof Response) return hasWritten ? askPassword(visit, form) : person;
  return hasWritten || form.has('decision') ? person : visit.redirect(visit.url);
}

async function recognize(visit: Visit, approval: Approval, form?: URLSearchParams): Promise<Person | Response> {
  const [pass, session] = await Promise.all([passesOf(visit).find(passOf(visit, approval)), currentPerson(visit)]);
  // A session is enough to see what was decided, and to withdraw. The developer has no password to enter.
  const isEnough =
    session && mayDecide(session, approval) && (approval.status !== 'pending' || session.account === DEVELOPER);
  const person = pass ? await findPerson(visit.server, pass.content) : isEnough && session;
  if (!person) return askPassword(visit, form, session?.name);
  return form && !visit.wasShownFor(form, person.account) ? visit.again('other_account') : person;
}

function askPassword(visit: Visit, form?: URLSearchParams, email?: string): Promise<Response> {
  const kept = writtenIn(form).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`);
  const alert =
    form?.has('decision') &&
    html`<p class="warning" role="alert">Nothing was decided, because your password is needed again. What you wrote is kept.</p>`;
  return showSignIn(visit, PURPOSE, { email, kept, alert });
}
