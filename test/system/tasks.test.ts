import { describe } from 'vitest';
import { postgres, sqlite } from '../store/support/stores.js';
import { losses } from '../tasks/losses.js';
import { replicas } from '../tasks/replicas.js';
import { builtWorkshop } from '../tasks/workshop.js';

const project = builtWorkshop();

describe('SQLite', () => losses(project, sqlite()));

describe('PostgreSQL', () => {
  const store = postgres();
  replicas(project, store);
  losses(project, store);
});
