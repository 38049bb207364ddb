import { ToolError } from 'toolc/runtime';
import type { Handler } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';
import { sendMail } from '../_workspace/mail.js';
import { requireMailbox } from '../_workspace/mailboxes.js';

const runPlacementTest: Handler<'run_placement_test'> = async ({ mailbox_id }, { caller }) => {
  const mailbox = requireMailbox(caller, mailbox_id);
  const mail = {
    mailboxId: mailbox.id,
    subject: `Placement test from ${mailbox.email}`,
    text: 'Note which folder this message is in.',
  };
  const addresses = workspaceOf(caller).all<{ email: string }>(
    'select email from seed_addresses where org = @org order by email',
  );
  const seeds = addresses.map(async ({ email: to }) => {
    try {
      const { delivery, note } = await sendMail(caller, { ...mail, to: { name: '', address: to } });
      return { to, delivery, note };
    } catch (error) {
      // One seed's refusal is a finding. Thrown, it would say that nothing was sent to the others.
      if (error instanceof ToolError) return { to, delivery: 'refused' as const, note: error.message };
      throw error;
    }
  });
  return { seeds: await Promise.all(seeds) };
};

export default runPlacementTest;
