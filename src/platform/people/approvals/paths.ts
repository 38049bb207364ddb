import { ACCOUNT_PATH } from '../paths.js';

export const LIST_PATH = `${ACCOUNT_PATH}/approvals`;
