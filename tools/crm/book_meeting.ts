import { randomUUID } from 'node:crypto';
import { ToolError } from 'toolc/runtime';
import type { Handler } from '../../generated/types.js';
import { sendMail } from '../_workspace/mail.js';
import { requireMailbox } from '../_workspace/mailboxes.js';
import { startThread } from '../_workspace/threads.js';

const bookMeeting: Handler<'book_meeting'> = async ({ mailbox_id, to, title, starts_at, minutes }, { caller }) => {
  const { name, email } = requireMailbox(caller, mailbox_id);
  const start = new Date(starts_at);
  if (!(start.getTime() > Date.now())) throw new ToolError('starts_at must be a time in the future.');

  const { createEvent } = await import('ics');
  const { error, value: content } = createEvent({
    uid: randomUUID(),
    method: 'REQUEST',
    title,
    start: start.getTime(),
    startInputType: 'utc',
    duration: { minutes },
    organizer: { name, email },
    attendees: [{ name: to, email: to, rsvp: true }],
  });
  if (!content)
    throw new ToolError('No invitation can be made of these arguments. Check to and starts_at.', { cause: error });

  const mail = {
    mailboxId: mailbox_id,
    to: { name: '', address: to },
    subject: `Invitation: ${title}`,
    text: `${title}\n${start.toUTCString()}, for ${minutes} minutes`,
    icalEvent: { method: 'REQUEST' as const, content },
  };
  const { messageId, ...delivery } = await sendMail(caller, mail);
  return { thread_id: startThread(caller, mail, messageId), ...delivery };
};

export default bookMeeting;
