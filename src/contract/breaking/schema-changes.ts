import { listOf } from '../../base/words.js';
import type { Tool } from '../../catalog/model.js';
import { ASSERTIONS, type SchemaObject } from '../../schema/schema.js';
import { describedChanges } from './described-changes.js';
import { idMaker } from './equivalence.js';
import { findWitnesses, type Lead, leadsOf } from './evidence.js';
import type { Catalogs } from './fields.js';
import type { ToolNote } from './findings.js';
import { keyOf, keysAround, nearestFirst, placeName } from './places.js';
import type { Note } from './rules.js';
import { digest, gainNote, isDoubtful, lossNote } from './schema-notes.js';
import { changedSchemas, type SchemaPair } from './versions.js';

/**
 * An input must take all that it took, and an output must give nothing that it did not. The input of a tool that
 * changes something must also take no more.
 */
export function schemaChanges(tools: [Tool, Tool][], catalogs: Catalogs): ToolNote[] {
  const compared = changedSchemas(tools, catalogs).map((pair) => {
    const losses = leadsOf(pair, pair.side === 'input' ? 'kept' : 'confined');
    const isGuarded = pair.side === 'input' && pair.tools.some((it) => it.class !== 'read');
    return { pair, losses, gains: isGuarded ? leadsOf(pair, 'confined') : undefined };
  });
  findWitnesses(compared.flatMap(({ losses, gains }) => losses.leads.concat(gains?.leads ?? [])));

  return compared.flatMap(({ pair, losses, gains }) => {
    const described = describedChanges(pair, losses.leads);
    const notes = essential(losses.leads, (lead) => lossNote(pair, lead)).concat(described ?? []);
    const isHarmless = losses.leads.length === 0 && notes.every(({ code }) => code !== 'argument-removed');
    const isPartial = losses.isPartial || gains?.isPartial || !described;
    return notes
      .concat(
        gains ? loosenings(pair, gains.leads, losses.leads) : isHarmless && !isPartial ? harmlessGains(pair) : [],
        isPartial ? notCompared(pair) : [],
      )
      .map((note) => ({ ...note, tool: pair.tools[1].name }));
  });
}

function loosenings(pair: SchemaPair, gains: Lead[], losses: Lead[]): Note[] {
  const placesOf = (leads: Pick<Lead, 'path'>[]) => new Set(leads.map(({ path }) => keyOf(path)));
  const narrowed = placesOf(losses.filter((it) => !isDoubtful(it)));
  const removed = placesOf(losses.filter(({ kind }) => kind === 'key'));
  const wasBound = placesOf(Object.keys(pair.tools[0].bind ?? {}).map((name) => ({ path: [name] })));
  // An argument that is refused is not thereby optional, and one that was bound has a finding of its own.
  const isTold = ({ kind, path }: Lead) =>
    (kind === 'required' && removed.has(keyOf(path))) || wasBound.has(keyOf(path));
  return essential(
    gains.filter((lead) => !isTold(lead)),
    (lead) => gainNote(pair, lead, narrowed.has(keyOf(lead.path))),
  );
}

/** One note for all that a tool's own schema gains, and one for each gain of a shared schema. */
function harmlessGains(pair: SchemaPair): Note[] {
  const { side } = pair;
  const [code, verb] =
    side === 'input' ? (['input-widened', 'takes'] as const) : (['output-narrowed', 'promises'] as const);
  const note = (leads: Lead[], site?: string): Note => {
    const places = listOf([...new Set(leads.map(({ path }) => placeName(side, path)))], 'and', 10);
    return { code, path: [side], site, message: `The ${side} ${verb} more than it did: ${places}.` };
  };
  const { leads } = leadsOf(pair, side === 'input' ? 'confined' : 'kept');
  const own = leads.filter(({ site }) => site === undefined);
  const shared = essential(
    leads.filter(({ site }) => site !== undefined),
    (lead) => note([lead], lead.site),
  );
  return own.length > 0 ? [note(own), ...shared] : shared;
}

/** What was not looked at may hold any change, so this fails, and its fingerprint is of the whole schema. */
function notCompared({ side, after, versions }: SchemaPair): Note {
  return {
    code: 'not-compared',
    path: [side],
    message: `The ${side} is too intricate to be compared to the end. Review its changes by hand.`,
    identity: digest(after, versions.readers[1].resolve),
  };
}

/** One note for one edit: leaves out what follows from another finding, or only repeats it. */
function essential(leads: Lead[], noteOf: (lead: Lead) => Note): Note[] {
  const sure = leads.filter((lead) => !isDoubtful(lead));
  const shown = new Set(sure.flatMap((it) => (it.isShown && it.kind !== 'undecided' ? keysAround(it.path) : [])));
  const required = new Set(sure.flatMap(({ kind, path }) => (kind === 'required' ? keyOf(path) : [])));
  const gone = new Set(
    sure.flatMap(({ kind, lacking, path }) => (kind === 'type' && lacking && saysNothing(lacking) ? keyOf(path) : [])),
  );
  const isImplied = (lead: Lead) => {
    // Once a witness shows a place to have changed, doubts about that place and those around it add nothing.
    if (isDoubtful(lead) || lead.kind === 'undecided') return shown.has(keyOf(lead.path));
    if (lead.kind === 'claimed' && required.has(keyOf(lead.path))) return true;
    // A schema that is gone altogether takes all its fields along.
    return keysAround(lead.path)
      .slice(0, -1)
      .some((key) => gone.has(key));
  };
  const notes = new Map<string, Note>();
  const idOf = idMaker();
  const paths = new Map<string, string>();
  // A schema that is reached by many paths, as a recursive one is, changed once: the shortest path names it.
  for (const lead of nearestFirst(leads)) {
    const { kind, demand, path, demanding = true, lacking = true, via = '' } = lead;
    const edit = JSON.stringify([kind, isDoubtful(lead), demand, path.at(-1), idOf(demanding), idOf(lacking), via]);
    if (!paths.has(edit)) paths.set(edit, keyOf(path));
    if (paths.get(edit) !== keyOf(path) || isImplied(lead)) continue;
    const note = noteOf(lead);
    const twin = notes.get(`${note.code} ${note.message}`);
    const identity = [...new Set([twin?.identity, note.identity])].sort().join('');
    notes.set(`${note.code} ${note.message}`, { ...(twin && 'witness' in twin ? twin : note), identity });
  }
  return [...notes.values()];
}

function saysNothing(node: SchemaObject): boolean {
  return !Object.keys(node).some((keyword) => ASSERTIONS.has(keyword));
}
