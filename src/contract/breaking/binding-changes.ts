import { canonicalJson, getOwn } from '../../base/json.js';
import { claimOf } from '../../catalog/claims.js';
import type { BindSource } from '../../catalog/config.js';
import type { Tool } from '../../catalog/model.js';
import { resolver } from '../../schema/references.js';
import { Validator } from '../../schema/validator.js';
import { differs, type Rule } from './fields.js';
import { digest } from './schema-notes.js';

/** What changed in the arguments that the server fills in. */
export const bindingChanges: Rule<Tool> = ({ before, after, catalogs, note }) =>
  Object.keys({ ...before.bind, ...after.bind }).map((name) => {
    const [was, is] = [before, after].map(({ bind }) => getOwn(bind, name)?.from);
    if (!differs(was, is)) return undefined;
    const [ofApi, nowOfApi] = [catalogs.before, catalogs.after].map(({ apis }) =>
      getOwn(getOwn(apis, after.api ?? '')?.bind, name),
    );
    const site = differs([was, is], [ofApi, nowOfApi]) ? undefined : JSON.stringify([after.api, name]);
    if (!is) {
      // What callers may send in its place is part of the change, unless it is what the bound value was held to.
      const property = getOwn(after.input.properties, name);
      const schema = digest(property ?? false, resolver(after.input, catalogs.after.schemas));
      const identity = schema === digest(getOwn(before.bind, name)?.schema) ? undefined : schema;
      return note('bind-dropped', `The argument ${name} is no longer filled in by the server.`, { site, identity });
    }
    const now = `is now bound to ${canonicalJson(is)}`;
    if (was)
      return note('bind-changed', `The argument ${name} was bound to ${canonicalJson(was)}, and ${now}.`, { site });
    return couldBeSent(name, is, new Validator(before.input, { shared: catalogs.before.schemas }))
      ? note('setting-changed', `The argument ${name} ${now}.`, { site })
      : note('bind-changed', `The argument ${name} ${now}, which no caller could send.`, { site });
  });

function couldBeSent(argument: string, source: BindSource, input: Validator): boolean {
  // Who the caller is only ever confines a call. A claim may say anything, such as a role.
  if (typeof source === 'string' && claimOf(source) === undefined) return true;
  const property = getOwn(input.schema.properties, argument);
  return (
    property !== undefined &&
    (typeof source === 'string' || !('value' in source) || input.accepts(source.value, property))
  );
}
