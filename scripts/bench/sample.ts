export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/** Each contender's samples by field, as in `samples.large.ms`. */
type Samples<Name extends string, Field extends string> = Record<Name, Record<Field, number[]>>;

/** Runs the contenders in turn, round after round, so that a slow spell of the machine falls on all of them alike. */
export async function interleave<Name extends string, Field extends string>(
  rounds: number,
  contenders: Record<Name, () => Promise<Record<Field, number>>>,
): Promise<Samples<Name, Field>> {
  const samples: Samples<string, string> = {};
  const order = Object.entries<() => Promise<Record<string, number>>>(contenders);
  for (let round = 0; round < rounds; round++) {
    for (const [name, run] of order) {
      const fields = samples[name] ?? {};
      for (const [field, value] of Object.entries(await run())) fields[field] = [...(fields[field] ?? []), value];
      samples[name] = fields;
    }
    // Nobody always runs in the wake of the same contender.
    order.reverse();
  }
  return samples;
}
