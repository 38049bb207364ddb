import type { Handler, Rule } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';

const ADD_LABEL = `
  update threads set labels = json_insert(labels, '$[#]', @label)
  where org = @org and instr(lower(subject), lower(@subject_contains))
    and json_array_length(labels) < 20 and @label not in (select value from json_each(labels))
  returning id`;

const runRules: Handler<'run_rules'> = (_input, { caller }) => {
  const workspace = workspaceOf(caller);
  return workspace.transaction(() => {
    const rules = workspace.all<Rule>('select subject_contains, label from rules where org = @org order by rowid');
    return { labels_added: rules.flatMap((rule) => workspace.all(ADD_LABEL, { ...rule })).length };
  });
};

export default runRules;
