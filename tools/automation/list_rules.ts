import type { Handler, Rule } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';

const listRules: Handler<'list_rules'> = (_input, { caller }) => {
  const rules = workspaceOf(caller).all<Rule>(
    'select subject_contains, label from rules where org = @org order by rowid',
  );
  return { rules };
};

export default listRules;
