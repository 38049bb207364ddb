/** The step `[*]`, which stands for every item of a list. */
export const EACH = Symbol('each');
export type Step = string | typeof EACH;

/** A key, `[*]`, a key in quotes and brackets, or an index. Filters, slices and recursive descent are none of these. */
const STEP = /(?:^|\.)([^.[\]()|{}]+)|\.?\[(?:(\*?)|'([^']*)'|"([^"]*)"|(\w[\w-]*))\]/gy;

/** The steps of `data.items[0].name`, with or without `$.` before it. Nothing if it is not such a path. */
export function stepsOf(dataPath: string): Step[] | undefined {
  const path = dataPath.replace(/^\$(?=[.[]|$)|\.$/g, '');
  const matches = [...path.matchAll(STEP)];
  if (path.startsWith('/') || matches.map(([text]) => text).join('') !== path) return undefined;
  return matches.map(([, key, each, single, double, index]) =>
    key === '*' || each !== undefined ? EACH : ((key ?? single ?? double ?? index) as string),
  );
}
