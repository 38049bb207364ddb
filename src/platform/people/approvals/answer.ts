import { CONFIRM_PATH } from '../../../runtime/approvals/approval.js';
import { MAX_JSON_LENGTH } from '../../../runtime/approvals/limits.js';
import { answerWith, asPage, createApp } from '../app.js';
import { listPage } from './list.js';
import { approvalPage } from './page.js';
import { LIST_PATH } from './paths.js';

/** A form spells a character in up to nine bytes. */
const MAX_FORM_BYTES = 10 * MAX_JSON_LENGTH;

const app = createApp()
  .all(LIST_PATH, asPage, (c) => listPage(c.var.visit, c.req.query()))
  .all(`${CONFIRM_PATH}/*`, asPage, (c) =>
    approvalPage(c.var.visit, c.req.path.slice(`${CONFIRM_PATH}/`.length), c.req.query('edit') !== undefined),
  );

export const answer = answerWith(app, MAX_FORM_BYTES);
