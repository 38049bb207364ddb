import { describe } from 'vitest';
import { confirmations } from '../approvals/confirmations.js';
import { proposals } from '../approvals/proposals.js';
import { routes } from '../approvals/routes.js';
import { service } from '../approvals/service.js';
import { builtShop } from '../approvals/shop.js';
import { postgres } from '../store/support/stores.js';

const project = builtShop();
const store = postgres();

describe('proposals', () => proposals(project, store));
describe('confirmations', () => confirmations(project, store));
describe('the service', () => service(project, store));
describe('routes', () => routes(project, store));
