import { CSP_LISTS } from '../../catalog/apps.js';
import type { Tool } from '../../catalog/model.js';
import { gained, type Rule, textOf } from './fields.js';

/** A page's own text is code, and is compared no more than a handler's. */
export const appChanges: Rule<Tool> = ({ before: { ui: had }, after: { ui: has }, note }) => {
  if (!has) return [note('behavior-changed', 'It no longer has an app, so hosts show only its text.')];
  const opened = [
    ...CSP_LISTS.flatMap((list) => gained(had?.csp?.[list], has.csp?.[list]).map((it) => `reach ${it} (${list})`)),
    ...gained(had?.permissions, has.permissions).map((it) => `ask for the permission ${it}`),
  ];
  if (opened.length > 0) return opened.map((it) => note('app-widened', `Its app may now ${it}.`));
  return [textOf(had) !== textOf(has) && note('setting-changed', had ? 'Its "ui" changed.' : 'It now has an app.')];
};
