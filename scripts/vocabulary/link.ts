/** A search for the word or phrase `from` also looks for `to`, which counts for `weight` of what was asked. */
export type Link = [from: string, to: string, weight: number];
