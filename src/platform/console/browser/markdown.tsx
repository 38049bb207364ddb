import MarkdownIt from 'markdown-it';
import { useMemo } from 'react';

/** An imported description is a stranger's text. Its HTML stays text, and it can make the page load nothing. */
const markdown = new MarkdownIt({ html: false });

// A relative address would lead into this server, and not the vendor's.
const LINKABLE = /^(https?:\/\/|mailto:)/i;
// Any other link keeps its words, where refusing it here would show its brackets and address too.
markdown.validateLink = () => true;

const { escapeHtml } = markdown.utils;
const opening = (url: unknown) =>
  LINKABLE.test(String(url)) ? `<a href="${escapeHtml(String(url))}" target="_blank" rel="noreferrer">` : '<a>';
const { rules } = markdown.renderer;
rules.link_open = (tokens, index) => opening(tokens[index]?.attrGet('href'));
rules.image = (tokens, index) =>
  `${opening(tokens[index]?.attrGet('src'))}${escapeHtml(tokens[index]?.content || 'Image')}</a>`;
// The page has headings of its own, and its policy refuses the style attribute that aligns a cell.
rules.heading_open = () => '<p><strong>';
rules.heading_close = () => '</strong></p>';
rules.th_open = () => '<th>';
rules.td_open = () => '<td>';

export function Markdown({ text, id }: { text: string; id?: string }) {
  const html = useMemo(() => ({ __html: markdown.render(text) }), [text]);
  return <div className="markdown" id={id} dangerouslySetInnerHTML={html} />;
}

/** The words without their marks, for a line in a list. */
export function plainText(text: string): string {
  const tokens = markdown.parse(text, {}).flatMap(({ children }) => (children ? [...children, undefined] : []));
  return tokens.map((token) => (token && !token.type.endsWith('break') ? token.content : ' ')).join('');
}
