// What a person has to know of one API's import, gathered from its sources' plans.
import type { Path } from '../../base/json.js';
import { PROJECT_FILE } from '../../catalog/model.js';
import { riskOf } from '../../importers/merge/conflict-risks.js';
import type { Match } from '../../importers/merge/matching.js';
import type { Plan } from '../../importers/merge/plan.js';
import type { Merged } from '../../importers/merge/three-way.js';
import { reachableRefs, resolver, SHARED } from '../../schema/references.js';
import { tooOpen } from './classes.js';

export type ImportFindings = ReturnType<typeof findingsOf>;

export function findingsOf(plans: Plan[]) {
  const settled = plans.flatMap((it) => it.settled);
  const files = settled.flatMap(({ draft, files }) =>
    files.map((it) => ({ ...it, draft, name: String(it.value.name ?? it.file) })),
  );
  const kept = files.filter(({ existing }) => existing);
  const matches = plans.flatMap((it) => it.matches);
  const matched = new Set(matches.flatMap(({ tools }) => tools.map(({ file }) => file)));
  const skipped = new Map(plans.flatMap((it) => it.skipped).map(({ id, reason }) => [id, reason]));
  const written = new Set(plans.flatMap((it) => [...it.settled, ...it.held.operations]).map(({ match }) => match.id));
  const without = (state: Match['state']) => {
    const left = plans.flatMap(({ matches, run }) =>
      matches.filter(({ id, isChosen }) => isChosen && !written.has(id) && !run.record.operation.get(id)?.skipped),
    );
    return [...new Map(left.filter((it) => it.state === state).map(({ id, name }) => [id, name ?? id])).values()];
  };

  const apis = plans
    .flatMap((it) => [...it.apis])
    .map(([name, merged]) => inside(PROJECT_FILE, ['apis', name], merged));
  const schemas = plans.flatMap((plan) => {
    const { file, merges, isAhead } = plan.schemas;
    const sidesOf = sidesFinder(plan);
    return [...merges].map(([name, merged]) => ({
      ...inside(file, [name], merged),
      sides: merged.conflicts.length > 0 && plan.run.record.state === 'whole' && !isAhead ? sidesOf(name) : [],
    }));
  });
  const conflicts = [
    ...kept.flatMap(({ file, conflicts, isUnrecorded }) =>
      conflicts.map((it) => ({ ...it, file, risk: riskOf(it, isUnrecorded ? [] : it.path.slice(0, 1)) })),
    ),
    ...schemas.flatMap(({ file, conflicts, sides }) =>
      conflicts.map((it) => ({ ...it, file, risk: riskOf(it, sides) })),
    ),
    ...apis.flatMap(({ file, conflicts }) => conflicts.map((it) => ({ ...it, file, risk: undefined }))),
  ];
  return {
    files,
    added: files.filter(({ existing }) => !existing),
    updated: kept.filter(({ text }) => text),
    unrecorded: kept.filter(({ isUnrecorded }) => isUnrecorded),
    descriptions: kept.flatMap(({ name, description }) => (description ? [{ name, ...description }] : [])),
    drifted: settled.flatMap(({ drift, files }) =>
      drift ? files.map(({ value }) => ({ name: String(value.name), drift })) : [],
    ),
    apis,
    schemas: schemas.filter(({ taken }) => taken.length > 0),
    dropped: plans.reduce((sum, { schemas }) => sum + schemas.dropped, 0),
    conflicts: conflicts.sort((a, b) => weightOf(b) - weightOf(a)),
    errors: plans.flatMap(({ held }) => held.errors),
    heldSchemas: plans.flatMap(({ held }) => held.schemas),
    unsafe: plans.flatMap(tooOpen),
    held: plans.flatMap(({ held }) => held.operations.flatMap(({ files }) => files)).length,
    isSharedAhead: plans.some(({ schemas }) => schemas.isAhead),
    vanished: [...new Set(plans.flatMap((it) => it.vanished.map(({ file }) => file)))].filter((it) => !matched.has(it)),
    skipped,
    /** The tools whose operations can no longer be imported. */
    stranded: matches.filter(({ id }) => skipped.has(id)).flatMap(({ tools }) => tools.map(({ file }) => file)),
    unadded: without('new'),
    deleted: without('deleted'),
    absent: without('absent'),
    leftOut: matches.filter(({ isChosen, state }) => !isChosen && state !== 'kept').length,
  };
}

/** Whether the source changed a kept tool in a way that comparing the merged project does not show. */
export function mayBreakCalls({ errors, vanished, stranded, conflicts }: ImportFindings): boolean {
  return errors.length + vanished.length + stranded.length > 0 || conflicts.some((it) => it.risk);
}

/** The report may be cut short, so wording comes last. */
const weightOf = ({ path, risk }: { path: Path; risk?: string }): number =>
  risk ? 2 : Number(path.at(-1) !== 'description');

/** Tells whether the source uses a shared schema in the tools' `input`, their `output` or both. */
function sidesFinder({ imported: { operations, schemas } }: Plan): (name: string) => string[] {
  const reached: Record<string, Set<string>> = {};
  return (name) =>
    (['input', 'output'] as const).filter((side) => {
      reached[side] ??= reachableRefs({ allOf: operations.map((it) => it[side] ?? true) }, resolver({}, schemas));
      return reached[side].has(SHARED + name);
    });
}

function inside(file: string, prefix: Path, { value, taken, conflicts }: Merged) {
  const within = <T extends { path: Path }>(it: T): T => ({ ...it, path: [...prefix, ...it.path] });
  return { file, name: String(prefix.at(-1)), value, taken: taken.map(within), conflicts: conflicts.map(within) };
}
