// The kinds of option, and the options that several commands take.
import { SetupError } from '../base/setup-error.js';
import { LIST_MODES, type ListMode } from '../catalog/list-modes.js';

/** Given twice, it has the later value. */
export const text = (describe: string) =>
  ({
    type: 'string',
    requiresArg: true,
    describe,
    coerce: (value: string | string[]) => [value].flat().at(-1) as string,
  }) as const;

/** A space that was pasted with the name must not make another organization. */
export const org = (describe: string) =>
  ({
    ...text(describe),
    coerce(value: string | string[]) {
      const name = text(describe).coerce(value).trim();
      if (name === '') throw new SetupError('--org takes the name of an organization.');
      return name;
    },
  }) as const;

export const flag = (describe: string) => ({ type: 'boolean', describe }) as const;

/** A list, separated by commas or given again and again. */
export const names = (describe: string) =>
  ({
    type: 'string',
    describe,
    coerce: (values: string | string[]) =>
      [values].flat().flatMap((value) =>
        value
          .split(',')
          .map((it) => it.trim())
          .filter(Boolean),
      ),
  }) as const;

export const format = {
  choices: ['text', 'json', 'github', 'junit'],
  default: 'text',
  describe: 'How to print findings',
} as const;
export const tableFormat = { choices: ['text', 'json'], default: 'text', describe: 'How to print them' } as const;
export const scopes = names('Scopes, separated by commas; READ_* matches every unprivileged one');
export const toolsets = names('Only these toolsets, separated by commas');
export const preset = text('A preset from toolc.yaml');
export const mode = (byDefault: string) =>
  ({
    ...text(`List every tool, or a few that search and then call or run code [${byDefault}]`),
    choices: LIST_MODES,
    coerce: (value: ListMode | ListMode[]) => [value].flat().at(-1) as ListMode,
  }) as const;
