import { randomBytes } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { SetupError } from '../../base/setup-error.js';
import { show, suggest } from '../../base/words.js';
import { PROJECT_FILE, type Settings } from '../../catalog/model.js';
import { hashPassword, isValidPassword, PASSWORD_RULE } from '../../store/passwords.js';
import { signOutEverywhere } from '../../store/sign-out.js';
import type { Store } from '../../store/store.js';
import { addUser, listUsers, removeUser, type User, updateUser } from '../../store/users.js';
import { type Deployment, withStore } from '../deployment.js';
import type { ExitCode } from '../exit-code.js';
import { printList } from '../terminal.js';

interface Options {
  email: string;
  role: string;
  org?: string;
  passwordStdin?: boolean;
}

export async function add(
  { email, role, org = 'default', passwordStdin }: Options,
  deployment: Deployment,
): Promise<ExitCode> {
  if (!/^[^\s@]{1,64}@[^\s@]{1,255}$/.test(email.trim()))
    throw new SetupError(`${show(email)} is not an email address.`);
  checkRole(await deployment.settings(), role);
  const password = await choosePassword(passwordStdin);
  const user = { email, org, role, password_hash: await hashPassword(password) };
  const added = await withStore(deployment, (store) => addUser(store, user));
  if (!added) throw new SetupError(`${email} has an account already. An address belongs to one organization.`);
  return announce(`Added ${added.email} to ${org} as ${role}.`, passwordStdin ? undefined : password);
}

export async function list({ format }: { format: 'text' | 'json' }, deployment: Deployment): Promise<ExitCode> {
  const users = (await withStore(deployment, listUsers)).map(({ id, email, org, role, created_at }) => ({
    id,
    email,
    org,
    role,
    createdAt: new Date(created_at).toISOString(),
  }));
  printList(format, users, ['ID', 'EMAIL', 'ORG', 'ROLE', 'ADDED'], users.map(Object.values));
  return 0;
}

export async function setRole({ email, role }: Options, deployment: Deployment): Promise<ExitCode> {
  checkRole(await deployment.settings(), role);
  const user = known(deployment, await withStore(deployment, (store) => updateUser(store, email, { role })));
  return announce(`${user.email} is now ${role}.`);
}

export async function resetPassword(
  { email, passwordStdin }: Omit<Options, 'role'>,
  deployment: Deployment,
): Promise<ExitCode> {
  const password = await choosePassword(passwordStdin);
  const password_hash = await hashPassword(password);
  const user = await signedOut(deployment, (store) => updateUser(store, email, { password_hash }));
  return announce(
    `${user.email} has a new password, and is signed out everywhere.`,
    passwordStdin ? undefined : password,
  );
}

export async function remove({ email }: Pick<Options, 'email'>, deployment: Deployment): Promise<ExitCode> {
  return announce(`Removed ${(await signedOut(deployment, (store) => removeUser(store, email))).email}.`);
}

/** Makes a change to a user, and ends their sessions, grants and unspent approvals. */
function signedOut(deployment: Deployment, change: (store: Store) => Promise<User | undefined>): Promise<User> {
  return withStore(deployment, async (store) => {
    const user = known(deployment, await change(store));
    await signOutEverywhere(store, user);
    return user;
  });
}

export function known(deployment: Deployment, user: User | undefined): User {
  if (user) return user;
  throw new SetupError(`Nobody has that address. "${deployment.program} users list" shows who does.`);
}

function checkRole(settings: Settings, role: string): void {
  const roles = Object.keys(settings.roles);
  if (!roles.includes(role))
    throw new SetupError(
      `There is no role ${show(role)}. ${suggest(role, roles)} Roles are declared under "roles" in ${PROJECT_FILE}.`,
    );
}

async function choosePassword(isOnStdin: boolean | undefined): Promise<string> {
  if (!isOnStdin) return randomBytes(15).toString('base64url');
  const password = (await text(process.stdin)).replace(/\r?\n$/, '');
  if (isValidPassword(password)) return password;
  throw new SetupError(PASSWORD_RULE);
}

function announce(message: string, password?: string): ExitCode {
  console.error(password ? `${message} The password is shown only this once.` : message);
  if (password) console.log(password);
  return 0;
}
