// What `toolc` and a build's `server.js` have in common as programs.
import yargs, { type Argv } from 'yargs';
import { SetupError } from '../base/setup-error.js';
import { VERSION } from '../base/version.js';
import type { ExitCode } from './exit-code.js';

/** A command line with no commands yet. `name` is what a person types to run it. */
export function program(name: string): Argv {
  return yargs()
    .scriptName(name)
    .demandCommand(1, 'Name a command.')
    .recommendCommands()
    .strict()
    .locale('en')
    .version(VERSION)
    .alias('h', 'help')
    .wrap(Math.min(110, process.stdout.columns ?? 110))
    .fail((message, error) => {
      throw message ? new SetupError(`${message}\nRun "${name} --help" for usage.`) : error;
    });
}

/** Loads a command's file only when it is the one that runs. */
export function lazy<Options>(load: () => Promise<(options: Options) => Promise<ExitCode>>) {
  return async (options: Options & { cwd?: string }): Promise<void> => {
    if (options.cwd !== undefined) process.chdir(options.cwd);
    process.exitCode = await (await load())(options);
  };
}

/** Runs the command that this process was started with. */
export async function run<T>(commandLine: Argv<T>): Promise<void> {
  // A reader such as `head` may stop early, which is no failure of ours.
  process.stdout.on('error', (error: NodeJS.ErrnoException) =>
    process.exit(error.code === 'EPIPE' ? process.exitCode : 2),
  );

  try {
    await commandLine.parseAsync(process.argv.slice(2));
  } catch (error) {
    const isExpected =
      error instanceof SetupError ||
      (error instanceof Error && ('syscall' in error || error.name === 'StoreUnavailable'));
    console.error(isExpected ? `toolc: ${error.message}` : error);
    process.exit(2);
  }
}
