import { hash } from 'node:crypto';
import { MAX_NAME_LENGTH } from '../catalog/model.js';

const WORD = /[a-z\d]+/g;

const digest = (text: string): string => hash('sha256', text).slice(0, 6);

/** `listHTTPRoutes2` is `list`, `http` and `routes2`. */
export function wordsOf(text: string): string[] {
  // Most text is ASCII without a capital.
  if (!/[^ -@[-~]/.test(text)) return text.match(WORD) ?? [];
  const plain = /[^ -~]/.test(text) ? text.normalize('NFKD').replace(/\p{M}/gu, '') : text;
  const spaced = plain.replace(/([a-z\d])([A-Z])/g, '$1 $2').replace(/([A-Z]{2,})([A-Z][a-z]{2})/g, '$1 $2');
  return spaced.toLowerCase().match(WORD) ?? [];
}

export function snakeCase(text: string): string {
  return wordsOf(text).join('_');
}

/** A tag's toolset. Snake case drops the letters of other scripts, so a digest tells such tags apart. */
export function toolsetName(tag: string): string {
  const plain = snakeCase(tag).slice(0, 90);
  const isWhole = plain !== '' && !/[^\P{L}\p{Script=Latin}]/u.test(tag);
  return isWhole ? plain : `${plain || 'tag'}_${digest(tag)}`;
}

/**
 * Gives each operation a name that is not `taken`. Where names clash or are too long, what tells them apart comes from
 * the operation's own id, so that a name does not depend on the order of the document.
 */
export function nameAll(
  operations: readonly { id: string; name: string }[],
  api: string,
  taken: ReadonlySet<string>,
): string[] {
  const wanted = operations.map(({ name }) => {
    const plain = (snakeCase(name) || 'operation').replace(/^\d/, '_$&');
    return taken.has(plain) ? `${api}_${plain}` : plain;
  });
  const counts = new Map<string, number>();
  for (const name of wanted) counts.set(name, (counts.get(name) ?? 0) + 1);
  return wanted.map((name, index) => {
    // A file whose name starts with "_" would not be read as a tool.
    const legal = name.replace(/^_/, 'op_');
    if (counts.get(name) === 1 && legal.length <= MAX_NAME_LENGTH && !taken.has(legal)) return legal;
    return `${legal.slice(0, MAX_NAME_LENGTH - 7).replace(/_$/, '')}_${digest(`${api} ${operations[index]?.id}`)}`;
  });
}
