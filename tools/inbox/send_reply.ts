import type { Handler } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';
import { sendMail } from '../_workspace/mail.js';
import { requireThread } from '../_workspace/threads.js';

const sendReply: Handler<'send_reply'> = async ({ thread_id, body, subject }, { caller }) => {
  const thread = requireThread(caller, thread_id);
  const workspace = workspaceOf(caller);
  const previous = workspace.get<{ message_id: string }>(
    'select message_id from messages where org = @org and thread_id = @thread_id order by sent_at desc limit 1',
    { thread_id },
  );
  const { messageId, ...delivery } = await sendMail(caller, {
    mailboxId: thread.mailbox_id,
    to: { name: thread.contact_name, address: thread.contact_email },
    subject: subject ?? `Re: ${thread.subject}`,
    text: body,
    inReplyTo: previous?.message_id,
  });

  // Recorded last, so that the conversation never shows a reply that the mail server refused.
  const sent = { thread_id, messageId, body, now: new Date().toISOString() };
  workspace.transaction(() => {
    workspace.run(`insert into messages values (@org, @thread_id, @messageId, 'outbound', @body, @now)`, sent);
    workspace.run(
      'update threads set unread = false, last_message_at = @now where org = @org and id = @thread_id',
      sent,
    );
  });
  return { to: thread.contact_email, ...delivery };
};

export default sendReply;
