import { posix } from 'node:path';
import { getOwn, valueAt } from '../../base/json.js';
import { listOf, show } from '../../base/words.js';
import { checkPrompt, type PromptContext } from '../../catalog/checks/prompt.js';
import { type Place, within } from '../../catalog/diagnostics.js';
import type { Media, Prompt } from '../../catalog/model.js';
import { labelOfPrompt } from '../../catalog/prompts.js';
import { promptFiles } from './files.js';
import type { Sources } from './sources.js';

/** A file is kept in the catalog, and sent whole with each answer. */
const MAX_MEDIA_BYTES = 1024 * 1024;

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
    const written = sources.read(file);
    if (!('value' in written)) continue;
    const place = { file, path: [] };
    const prompt = checkPrompt(written.value, place, { ...context, readMedia });
    if (prompt) prompts.push(prompt);

    const name = valueAt(written.value, ['name']);
    const namesake = typeof name === 'string' && places.get(labelOfPrompt(name));
    if (namesake) findings.report('duplicate-prompt', within(place, 'name'), name, namesake.file);
    else if (typeof name === 'string') places.set(labelOfPrompt(name), place);
  }
  return { prompts: prompts.sort((a, b) => (a.name < b.name ? -1 : 1)), places };
}

/** Gives what is wrong in place of a file that cannot be used. */
function mediaIn(sources: Sources, type: Media['type'], file: string): Media | string {
  const mimeType = getOwn(MEDIA_TYPES[type], posix.extname(file).slice(1).toLowerCase());
  if (!mimeType) return `${show(file)} does not end in ${listOf(Object.keys(MEDIA_TYPES[type]), 'or')}`;
  // Also one that is missing, so that `dev` sees it come.
  sources.remember(file, '');
  try {
    if (sources.files.size(file) > MAX_MEDIA_BYTES) return `${show(file)} is larger than 1 MB`;
    const bytes = Buffer.from(sources.files.read(file));
    sources.remember(file, bytes.toString());
    return bytes.length > 0 ? { type, data: bytes.toString('base64'), mimeType } : `${show(file)} is empty`;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    return `${show(file)} ${code === 'ENOENT' ? 'does not exist' : `cannot be read: ${message}`}`;
  }
}
