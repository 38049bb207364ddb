import { Console } from 'node:console';
import { fileURLToPath } from 'node:url';
import { constants, runInThisContext } from 'node:vm';
import { getOwn } from '../../base/json.js';
import { JsonWriteError, toJsonData } from '../../base/json-data.js';
import { OTHER_RUNTIME } from '../../base/runtimes.js';
import { pruner, type Selection } from '../../catalog/pick.js';
import { MAX_REPLY_BYTES } from '../../outbound/failures.js';
import { askToStart, type SdkOutcome, type SdkTask, thrownBy } from './messages.js';

// What a package prints could hold a credential, or break a protocol that runs over the server's stdout.
for (const stream of [process.stdout, process.stderr])
  stream.write = (...args: unknown[]) => {
    const done = args.at(-1);
    if (typeof done === 'function') process.nextTick(done);
    return true;
  };
// Only Node's own console writes to those streams.
if (OTHER_RUNTIME) Object.assign(console, new Console(process.stdout, process.stderr));
// Deno's own view of the environment is the whole process's, and `node:process` exports one that reads through it.
if (OTHER_RUNTIME === 'Deno') {
  const { env } = process;
  Object.assign(Reflect.get(globalThis, 'Deno').env, {
    get: (name: string) => getOwn(env, name),
    has: (name: string) => Object.hasOwn(env, name),
    set: (name: string, value: string) => void Reflect.set(env, name, value),
    delete: (name: string) => void delete env[name],
    toObject: () => ({ ...env }),
  });
}

class UnusablePackageError extends Error {}

export default async function callPackage(task: SdkTask): Promise<SdkOutcome> {
  const { construct, call } = task;
  try {
    let root = await load(task);
    await askToStart(task);
    if (construct) root = Reflect.construct(find(root, construct.path).target, construct.args);
    const { owner, target } = find(root, call.path);
    return serialise(await Reflect.apply(target, owner, call.args), task.wanted);
  } catch (error) {
    if (error instanceof UnusablePackageError) return { unusable: error.message };
    return thrownBy(error);
  }
}

/** An object that holds the one import, under the name that the first path starts with. */
async function load({ packageName, from, isDefault, construct, call }: SdkTask): Promise<unknown> {
  const [name = ''] = (construct ?? call).path.split('.');
  try {
    const exported = await importFrom(from, packageName);
    // CommonJS keeps its exports under `default`, and there too its own `default` if it was compiled from a module.
    const whole = exported.default;
    if (isDefault) return { [name]: whole?.__esModule ? (whole.default ?? whole) : whole };
    return name in exported ? exported : whole;
  } catch (error) {
    // Only the code is told, as the message holds the server's paths.
    const { code = 'it throws' } = error as NodeJS.ErrnoException;
    throw new UnusablePackageError(
      code === 'ERR_MODULE_NOT_FOUND'
        ? `${packageName} or a package that it needs is not installed`
        : `${packageName} cannot be loaded (${code})`,
    );
  }
}

/** Imports as a module in `folder` would. Only Node's `import.meta.resolve` starts from any URL. */
function importFrom(folder: string, name: string) {
  if (!OTHER_RUNTIME) return import(import.meta.resolve(name, folder));
  const options = {
    filename: fileURLToPath(`${folder}sdk.js`),
    importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
  };
  return runInThisContext('(name) => import(name)', options)(name);
}

function find(root: unknown, path: string) {
  let owner: unknown;
  let target = root;
  for (const key of path.split('.')) {
    owner = target;
    target = memberOf(owner, key);
  }
  if (typeof target !== 'function') throw new UnusablePackageError(`the package has no function ${path}`);
  return { owner, target };
}

/** A class's methods are inherited, so inheritance is followed, but not as far as what all objects and functions have. */
function memberOf(owner: unknown, key: string): unknown {
  for (
    let it = owner;
    it != null && it !== Object.prototype && it !== Function.prototype;
    it = Object.getPrototypeOf(it)
  )
    if (Object.hasOwn(it, key)) return (owner as Record<string, unknown>)[key];
  // A client that is a proxy makes up its members when they are asked for.
  return key in Function.prototype ? undefined : (owner as Record<string, unknown> | undefined)?.[key];
}

function serialise(result: unknown, wanted: Selection | undefined): SdkOutcome {
  try {
    const json = JSON.stringify(toJsonData(wanted ? pruner(wanted)(result) : result));
    return Buffer.byteLength(json) > MAX_REPLY_BYTES
      ? { unsendable: 'The result is larger than 10 MB. Ask for less.' }
      : { json };
  } catch (error) {
    return {
      unsendable: error instanceof JsonWriteError ? error.describe('result') : 'The result cannot be written as JSON.',
    };
  }
}
