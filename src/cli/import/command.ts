// Reads `--command` and `--env`. No shell is involved, and no secret is kept.
import { namesCredential } from '../../base/credential-names.js';
import { SetupError } from '../../base/setup-error.js';
import type { Setting } from '../../catalog/config.js';
import type { Launch } from '../../importers/imported.js';

export interface CommandOptions {
  command?: string[];
  /** The rest of the command, whose options would otherwise be taken for toolc's. */
  '--'?: (string | number)[];
  env?: string[];
}

const VARIABLE = /^\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})$/;
/** Anything shorter would be found in ordinary words. */
const MIN_SECRET_LENGTH = 8;

export function launchOf({ command, '--': rest = [], env = [] }: CommandOptions): Launch | undefined {
  if (!command) {
    if (env.length + rest.length > 0) throw new SetupError('--env, and words after --, go with --command.');
    return undefined;
  }
  const words = command.length === 1 && rest.length === 0 ? wordsOf(command.join()) : [...command, ...rest.map(String)];
  if (!words[0]) throw new SetupError('--command takes a program and its arguments, as in --command "npx my-server".');
  if (!env.every((name) => /^[A-Za-z_]\w*$/.test(name)))
    throw new SetupError(
      '--env takes the name of a variable, and not its value. Set the variable before you run this.',
    );
  return {
    command: words.map((word, index) => settingOf(word, words[index - 1] ?? '', index)),
    ...(env.length > 0 && { env: Object.fromEntries(env.map((name) => [name, { env: name }])) }),
  };
}

/** Splits at spaces outside quotes. A backslash stays, as Windows has them in paths. */
function wordsOf(line: string): string[] {
  const quoted = /"([^"]*)"|'([^']*)'/g;
  if (/["']/.test(line.replace(quoted, ''))) throw new SetupError('--command has a quote that is not closed.');
  return (line.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? []).map((word) => word.replace(quoted, '$1$2'));
}

function settingOf(word: string, before: string, index: number): Setting {
  const [, bare, braced] = VARIABLE.exec(word) ?? [];
  // The person's own shell may have put a variable's value in its place.
  const [name, value] =
    Object.entries(process.env).find(
      ([name, value = '']) => namesCredential(name) && value.length >= MIN_SECRET_LENGTH && word.includes(value),
    ) ?? [];
  const env = bare ?? braced ?? (value === word ? name : undefined);
  if (env) return { env };
  if (name || looksSecret(word, before))
    throw new SetupError(
      `Word ${index + 1} of the command seems to hold a secret, and would be saved in toolc.yaml. Put the whole word in a variable, and write '$NAME' in its place, in single quotes.`,
    );
  return word;
}

/** As in `--token VALUE`, `--api-key=VALUE`, `Authorization: VALUE`, `?key=VALUE` and `//user:password@`. */
function looksSecret(word: string, before: string): boolean {
  const option = word.startsWith('-') ? undefined : /^--?(?!no-|-)([\w-]+)$/.exec(before)?.[1];
  const names = [...word.matchAll(/(?<![\w-])-*(\w[\w-]*)"?[=:]\s*[^\s$]/g)].map(([, name]) => name);
  return [option, ...names].some((it) => namesCredential(it ?? '')) || /\/\/[^/@:]*:[^/@]+@/.test(word);
}
