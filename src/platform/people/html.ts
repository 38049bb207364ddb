import escapeHtml from 'escape-html';

/** Markup, as opposed to text. */
export class Html {
  constructor(readonly markup: string) {}
}

type Part = Html | string | false | undefined | Part[];

function markupOf(part: Part): string {
  if (Array.isArray(part)) return part.map(markupOf).join('');
  return part instanceof Html ? part.markup : escapeHtml(part || '');
}

/** Whatever is put into the template is text, unless it came from this. */
export function html(literals: TemplateStringsArray, ...parts: Part[]): Html {
  return new Html(String.raw({ raw: literals }, ...parts.map(markupOf)));
}

/** Spells out the characters that cannot be seen, or that turn the text around them about. */
export function visible(text: string): string {
  const spelt = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu, (it) =>
    it.split('').map(spelt).join(''),
  );
}
