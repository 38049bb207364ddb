import { createClient } from 'toolc/client';
import type { Tools } from '../generated/types.js';

export const toolc = createClient<Tools>({
  baseUrl: process.env.TOOLC_URL ?? 'http://127.0.0.1:8787',
  apiKey: process.env.TOOLC_API_KEY ?? '',
});
