import type { Handler } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';

const getWorkspace: Handler<'get_workspace'> = (_input, { caller }) => {
  const workspace = workspaceOf(caller);
  const { balance } = workspace.get('select balance from credits where org = @org') as { balance: number };
  const skills = workspace.all<{ name: string }>('select name from skills where org = @org order by name');
  return { credits: balance, skills: skills.map(({ name }) => name) };
};

export default getWorkspace;
