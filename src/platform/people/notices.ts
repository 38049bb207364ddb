import { html } from 'hono/html';
import { PASSWORD_RULE } from '../../store/passwords.js';

/**
 * What a page says of the post that led to it. A post is answered with a redirect, so that Back and a reload repeat
 * nothing. The cookie that carries a notice holds only its name, so whoever can set cookies cannot write on a page.
 */
export const NOTICES = {
  wrong_password: { status: 401, kind: 'error', text: 'That email address and password do not match.' },
  session_ended: {
    status: 200,
    kind: 'warning',
    text: 'Your session had ended, so nothing was done. Sign in, and then try again.',
  },
  other_account: {
    status: 409,
    kind: 'warning',
    text: 'That page was for another account than the one that is signed in now, so nothing was done. Check this page, and choose again.',
  },
  signed_out: { status: 200, kind: 'success', text: 'You have signed out.' },
  disconnected: { status: 200, kind: 'success', text: 'The assistant is disconnected. Its access has ended.' },
  connected: { status: 200, kind: 'success', text: 'The service has allowed the access.' },
  key_revoked: { status: 200, kind: 'success', text: 'The key is revoked.' },
  connection_ended: {
    status: 200,
    kind: 'success',
    text: 'The service is disconnected, and its tokens are deleted from this server.',
  },
  password_changed: {
    status: 200,
    kind: 'success',
    text: 'Your password has changed. Other browsers are signed out, your assistants and services are disconnected, and approvals that had not been used are withdrawn.',
  },
  wrong_current_password: { status: 401, kind: 'error', text: 'That is not your current password.' },
  unfit_password: { status: 400, kind: 'error', text: PASSWORD_RULE },
  passwords_differ: { status: 400, kind: 'error', text: 'The two new passwords are not the same.' },
} as const;

export type NoticeName = keyof typeof NOTICES;

export function banner(name: NoticeName) {
  const { kind, text } = NOTICES[name];
  return html`<p class="${kind}" role="${kind === 'success' ? 'status' : 'alert'}">${text}</p>`;
}
