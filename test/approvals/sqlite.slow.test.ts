import { describe } from 'vitest';
import { sqlite } from '../store/support/stores.js';
import { confirmations } from './confirmations.js';
import { proposals } from './proposals.js';
import { routes } from './routes.js';
import { service } from './service.js';
import { builtShop } from './shop.js';

const project = builtShop();
const store = sqlite();

describe('proposals', () => proposals(project, store));
describe('confirmations', () => confirmations(project, store));
describe('the service', () => service(project, store));
describe('routes', () => routes(project, store));
