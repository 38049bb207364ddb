import { posix } from 'node:path';
import { getOwn, isObject, valueAt } from '../../base/json.js';
import { listOf, show } from '../../base/words.js';
import { checkPrompt, type PromptContext } from '../../catalog/checks/prompt.js';
import { type Findings, type Place, within } from '../../catalog/diagnostics.js';
import type { Media, Prompt } from '../../catalog/model.js';
import { labelOfPrompt } from '../../catalog/prompts.js';
import { promptFiles } from './files.js';
import type { Source, Sources } from './sources.js';

/** A file is kept in the catalog, and sent whole with each answer. */
const MAX_MEDIA_BYTES = 1024 * 1024;

/** Other programs keep files under `prompts/` too. These two keys together tell ours from theirs. */
const MARKS = ['scopes', 'messages'];

const MEDIA_TYPES: Record<Media['type'], Record<string, string>> = {
  image: { png: 'image/png', jpg: 'image/jpeg', jpeg: 'image/jpeg', gif: 'image/gif', webp: 'image/webp' },
  audio: { wav: 'audio/wav', mp3: 'audio/mpeg', ogg: 'audio/ogg', flac: 'audio/flac' },
};

/** Reads and checks the definitions under `prompts/`. Gives those without errors, and where each is defined, by its label. */
export function loadPrompts(sources: Sources, context: Omit<PromptContext, 'readMedia'>) {
  const { findings } = context;
  const readMedia: PromptContext['readMedia'] = (type, path, place) => {
    const read = mediaIn(sources, type, posix.join(posix.dirname(place.file), path));
    if (typeof read !== 'string') return read;
    findings.report('invalid-media', place, read);
    return undefined;
  };
  const prompts: Prompt[] = [];
  const places = new Map<string, Place>();
  for (const file of promptFiles(sources.files)) {
    const place = { file, path: [] };
    if (!isPrompt(sources.peek(file), place, findings)) continue;
    const written = sources.read(file);
    if (!('value' in written)) continue;
    const prompt = checkPrompt(written.value, place, { ...context, readMedia });
    if (prompt) prompts.push(prompt);

    const name = valueAt(written.value, ['name']);
    const namesake = typeof name === 'string' && places.get(labelOfPrompt(name));
    if (namesake) findings.report('duplicate-prompt', within(place, 'name'), name, namesake.file);
    else if (typeof name === 'string') places.set(labelOfPrompt(name), place);
  }
  return { prompts: prompts.sort((a, b) => (a.name < b.name ? -1 : 1)), places };
}

/** Warns of a file that seems meant as a prompt, and is none. */
function isPrompt({ parsed, bytes }: Source, place: Place, findings: Findings): boolean {
  // A slip in the syntax must be reported, and not make the prompt vanish.
  if (!parsed) {
    const text = new TextDecoder().decode(bytes);
    return MARKS.every((key) => new RegExp(`^ ?${key}\\s*:|"${key}"\\s*:`, 'm').test(text));
  }
  const { value } = parsed;
  if (!isObject(value)) return false;
  const [lacking, ...more] = MARKS.filter((key) => !(key in value));
  if (!lacking) return true;
  const hasText = Array.isArray(value.messages) && value.messages.some((it) => valueAt(it, ['text']));
  if (more.length === 0 && (lacking === 'messages' || 'arguments' in value || hasText))
    findings.report('not-a-prompt', place, lacking);
  return false;
}

/** Gives what is wrong in place of a file that cannot be used. */
function mediaIn(sources: Sources, type: Media['type'], file: string): Media | string {
  const mimeType = getOwn(MEDIA_TYPES[type], posix.extname(file).slice(1).toLowerCase());
  if (!mimeType) return `${show(file)} does not end in ${listOf(Object.keys(MEDIA_TYPES[type]), 'or')}`;
  const bytes = sources.readBytes(file, MAX_MEDIA_BYTES) ?? 'is larger than 1 MB';
  if (typeof bytes === 'string') return `${show(file)} ${bytes}`;
  return bytes.length > 0 ? { type, data: Buffer.from(bytes).toString('base64'), mimeType } : `${show(file)} is empty`;
}
