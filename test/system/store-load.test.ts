import { describe } from 'vitest';
import { load } from '../store/suite/load.js';
import { postgres, sqlite } from '../store/support/stores.js';
import { builtProject } from '../store/support/tools.js';

const project = builtProject();

describe('SQLite', () => load(project, sqlite()));
describe('PostgreSQL', () => load(project, postgres()));
