import { ToolError } from 'toolc/runtime';
import type { Handler, Output } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';

const loadSkill: Handler<'load_skill'> = ({ name }, { caller }) => {
  const workspace = workspaceOf(caller);
  const skill = workspace.get<Output<'load_skill'>>(
    'select name, instructions from skills where org = @org and name = @name',
    { name },
  );
  if (skill) return skill;
  const skills = workspace.all<{ name: string }>('select name from skills where org = @org order by name');
  throw new ToolError(`No skill has that name. Use one of: ${skills.map((known) => known.name).join(', ')}.`);
};

export default loadSkill;
