import { recentCallsSuite } from '../support/recent-calls.js';

recentCallsSuite();
