// Vendors write descriptions in Markdown, HTML or both. A model reads Markdown, and pays for every tag.
import { getOwn } from '../base/json.js';

const standingFor = (text: string, names: string) => names.split(' ').map((name) => [name, text] as const);
/** What stands in for each tag that opens or closes. */
const TAGS = new Map([
  ...standingFor('\n\n', 'p div blockquote h1 h2 h3 h4 h5 h6 ul ol dl table hr details section note important para'),
  ...standingFor('\n', 'br tr dt dd summary caption fullname'),
  ...standingFor(' ', 'td th'),
  ...standingFor('`', 'code tt kbd samp'),
  ...standingFor('\n```\n', 'pre'),
  ...standingFor('', 'a b i u em strong span small big font center sub sup var cite abbr img thead tbody li'),
]);
/** Any other is a tag only if it is closed too: `tables/<table>` holds a placeholder. */
const UNCLOSED = new Set(['p', 'br', 'hr', 'li', 'img']);
const ENTITIES: Record<string, string> = {
  ...{ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ', ensp: ' ', emsp: ' ', grave: '`', ast: '*' },
  ...{ ndash: '–', mdash: '—', hellip: '…', lsquo: '‘', rsquo: '’', ldquo: '“', rdquo: '”', laquo: '«', raquo: '»' },
  ...{ bull: '•', middot: '·', copy: '©', reg: '®', trade: '™', deg: '°', times: '×', le: '≤', ge: '≥', rarr: '→' },
  ...{ euro: '€', pound: '£', sect: '§', auml: 'ä', ouml: 'ö', uuml: 'ü', szlig: 'ß', eacute: 'é', egrave: 'è' },
};
const CODE_TAG_OR_ENTITY = /`[^`]*`|<(\/?)([a-z][a-z\d]*)(\s[^<>]*|\/)?>|&(#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,8});/gi;

/** A description with its HTML said as Markdown. Code in backticks, `a < b` and `<id>` stay as they are. */
export function withoutHtml(text: string): string {
  if (!/[<&]/.test(text)) return text;
  const closed = new Set(text.toLowerCase().match(/(?<=<\/)[a-z\d]+(?=\s*>)/g));
  let hasTags = false;
  let isPreformatted = false;
  let target: string | undefined;
  const plain = text.replace(CODE_TAG_OR_ENTITY, (mark, slash: string, tag?: string, rest = '', entity?: string) => {
    if (entity) return characterOf(entity) ?? mark;
    const name = tag?.toLowerCase() ?? '';
    if (!TAGS.has(name) || !(closed.has(name) || UNCLOSED.has(name) || /=\s*["']|\/$/.test(rest))) return mark;
    hasTags = true;
    if (name === 'pre') isPreformatted = !slash;
    else if (isPreformatted && name === 'code') return '';
    if (name === 'li' && !slash) return '\n- ';
    if (name !== 'a' || !closed.has(name)) return TAGS.get(name) as string;
    const ending = target ? `](${target})` : '';
    target = slash ? undefined : /\bhref\s*=\s*["']?(https?:[^\s"']+)/i.exec(rest)?.[1]?.replaceAll('&amp;', '&');
    return target ? '[' : ending;
  });
  return hasTags ? tidied(plain) : plain;
}

function characterOf(entity: string): string | undefined {
  if (!entity.startsWith('#')) return getOwn(ENTITIES, entity);
  const code = Number(`0${entity.slice(1)}`);
  const character = code <= 0x10ffff ? String.fromCodePoint(code) : '';
  return /^[\t\n\P{C}]$/u.test(character) ? character : undefined;
}

/** Without the gaps that tags leave. An indent of two or more may be Markdown's own. */
function tidied(text: string): string {
  return text
    .replace(/\s+/g, (gap) => {
      const lines = gap.split('\n');
      const indent = lines.at(-1) as string;
      return lines.length === 1 ? ' ' : (lines.length > 2 ? '\n\n' : '\n') + (indent.length > 1 ? indent : '');
    })
    .replace(/^-\n\s*/gm, '- ')
    .replace(/\n\n(?=- )/g, '\n')
    .trim();
}
