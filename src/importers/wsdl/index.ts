import type { Importer } from '../imported.js';

export const importer: Importer = () => {
  throw new Error('not written');
};
