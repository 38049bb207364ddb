import { answerWith, asPage, createApp } from '../app.js';
import { ACCOUNT_PATH, PASSWORD_PATH } from '../paths.js';
import { accountPage } from './page.js';
import { passwordPage } from './password.js';

const app = createApp((path) => path || '/')
  .get('/', (c) => c.var.visit.redirect(c.var.visit.site + ACCOUNT_PATH))
  .all(ACCOUNT_PATH, asPage, (c) => accountPage(c.var.visit))
  .all(PASSWORD_PATH, asPage, (c) => passwordPage(c.var.visit));

export const answer = answerWith(app);
