import type { Handler, Output } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';

const listFormSubmissions: Handler<'list_form_submissions'> = ({ form, limit }, { caller }) => {
  const submissions = workspaceOf(caller).all<Output<'list_form_submissions'>['submissions'][number]>(
    `select form, email, message, submitted_at from submissions
     where org = @org and (@form is null or form = @form) order by submitted_at desc limit @limit`,
    { form: form ?? null, limit },
  );
  return { submissions };
};

export default listFormSubmissions;
