import type { Handler } from '../../generated/types.js';
import { mailboxesOf } from '../_workspace/mailboxes.js';

const listMailboxes: Handler<'list_mailboxes'> = (_input, { caller }) => {
  return { mailboxes: mailboxesOf(caller) };
};

export default listMailboxes;
