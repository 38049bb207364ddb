import type { Handler } from '../../generated/types.js';
import { sendMail } from '../_workspace/mail.js';
import { startThread } from '../_workspace/threads.js';

const composeEmail: Handler<'compose_email'> = async ({ mailbox_id, to, subject, body }, { caller }) => {
  const mail = { mailboxId: mailbox_id, to: { name: '', address: to }, subject, text: body };
  const { messageId, ...delivery } = await sendMail(caller, mail);
  return { thread_id: startThread(caller, mail, messageId), ...delivery };
};

export default composeEmail;
