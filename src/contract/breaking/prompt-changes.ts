import { listOf, show } from '../../base/words.js';
import type { Prompt, PromptArgument } from '../../catalog/model.js';
import { labelOfPrompt } from '../../catalog/prompts.js';
import { always, type Catalogs, elsewhere, fieldChanges, gained, type Rules, scopeChanges } from './fields.js';
import type { ToolNote } from './findings.js';

const ARGUMENT: Rules<PromptArgument> = {
  name: elsewhere,
  title: always('setting-changed'),
  description: always('setting-changed'),
  complete: always('setting-changed'),
  default: always('default-changed'),
  required: ({ after: { name, required }, note }) => [
    required
      ? note('argument-required', `The argument ${name} is now required.`)
      : note('input-widened', `The argument ${name} is no longer required.`),
  ],
  enum({ before: { enum: had }, after: { name, enum: has }, note }) {
    const all = (values: string[]) => listOf(values.map(show), 'or', values.length);
    if (!had && has) return [note('input-narrowed', `The argument ${name} now takes only ${all(has)}.`)];
    const lost = has ? gained(has, had) : [];
    return [
      lost.length > 0 && note('input-narrowed', `The argument ${name} no longer takes ${all(lost)}.`),
      (!has || gained(had, has).length > 0) && note('input-widened', `The argument ${name} takes more values.`),
    ];
  },
};

const PROMPT: Rules<Prompt> = {
  name: elsewhere,
  title: always('setting-changed'),
  description: always('setting-changed'),
  messages: always('description-changed', 'which may change what a model does'),
  scopes: scopeChanges('get'),
  arguments: ({ before, after, path: at, note, catalogs }) => [
    ...before.arguments
      .filter(({ name }) => !named(after.arguments, name))
      .map(({ name }) => note('argument-removed', `The argument ${name} is gone.`)),
    ...after.arguments.flatMap((is) => {
      const [was, path] = [named(before.arguments, is.name), [...at, is.name]];
      if (was) return fieldChanges(ARGUMENT, [was, is], path, catalogs);
      return is.required
        ? note('argument-required', `The argument ${is.name} is new, and required.`, { path })
        : note('input-widened', `The argument ${is.name} is new.`, { path });
    }),
  ],
};

const named = <T extends { name: string }>(items: T[], name: string) => items.find((it) => it.name === name);

export function promptChanges(catalogs: Catalogs): ToolNote[] {
  const [had, has] = [catalogs.before.prompts ?? [], catalogs.after.prompts ?? []];
  return [...new Set([...had, ...has].map(({ name }) => name))].flatMap((name): ToolNote[] => {
    const [was, is, tool] = [named(had, name), named(has, name), labelOfPrompt(name)];
    if (!is) return [{ tool, code: 'prompt-removed', path: [], message: 'It is gone.' }];
    if (!was) return [{ tool, code: 'prompt-added', path: ['name'], message: 'It is a new prompt.' }];
    return fieldChanges(PROMPT, [was, is], [], catalogs).map((note) => ({ ...note, tool }));
  });
}
