import { SetupError } from '../../base/setup-error.js';
import { SecretUnavailable } from '../../store/cipher.js';
import { type Deployment, withStore } from '../deployment.js';
import type { ExitCode } from '../exit-code.js';

export async function reset(_: object, deployment: Deployment): Promise<ExitCode> {
  await withStore(deployment, (store) => store.secret.reset()).catch((error) => {
    throw error instanceof SecretUnavailable ? new SetupError('Set TOOLC_SECRET to the new secret first.') : error;
  });
  console.error('The store takes this secret from now on. Send again the credentials that were stored with another.');
  return 0;
}
