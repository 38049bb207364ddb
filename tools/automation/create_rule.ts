import type { Handler } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';

const createRule: Handler<'create_rule'> = ({ subject_contains, label }, { caller }) => {
  const rule = { subject_contains, label };
  workspaceOf(caller).run('insert or ignore into rules values (@org, @subject_contains, @label)', rule);
  return { rule };
};

export default createRule;
