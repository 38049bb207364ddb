export { CONFIRM_PATH } from './approvals/approval.js';
