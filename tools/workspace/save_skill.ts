import type { Handler } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';

const saveSkill: Handler<'save_skill'> = ({ name, instructions }, { caller }) => {
  workspaceOf(caller).run('replace into skills values (@org, @name, @instructions)', { name, instructions });
  return { name, instructions };
};

export default saveSkill;
