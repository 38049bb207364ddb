import { sqlite } from '../store/support/stores.js';
import { replicas } from './replicas.js';
import { builtWorkshop } from './workshop.js';

replicas(builtWorkshop(), sqlite());
