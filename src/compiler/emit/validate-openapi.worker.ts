// Validates on a thread of its own, while the other files are made.
import { workerData } from 'node:worker_threads';
import { validateOpenApi } from './validate-openapi.js';

await validateOpenApi(workerData);
