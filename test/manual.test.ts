import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { CHECKOUT } from './support/project.js';

const PAGES = globSync('docs/**/*.md', { cwd: CHECKOUT });

const proseOf = (page) => readFileSync(join(CHECKOUT, page), 'utf8').replace(/^```.*?^```$/gms, '');

/** The relative links, inline or by reference, each with its path from the checkout's root. */
function linksOf(page) {
  const text = proseOf(page).replace(/`[^`\n]*`/g, '');
  return [...text.matchAll(/\]\(([^)]+)\)|^\[[^\]]+\]: (\S+)/gm)]
    .map(([, inline, reference]) => inline ?? reference)
    .filter((target) => !/^[a-z]+:/.test(target))
    .map((target) => {
      const [path, anchor] = target.split('#');
      return { page, path: path ? posix.join(page, '..', path) : page, anchor };
    });
}

/** As GitHub makes them of headings. */
function anchorsOf(page) {
  return [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
}

test('every relative link leads to a file, and to a heading in it', () => {
  const links = ['README.md', 'CHANGELOG.md', ...PAGES].flatMap(linksOf);
  const resolves = ({ path, anchor }) =>
    existsSync(join(CHECKOUT, path)) && (!anchor || anchorsOf(path).includes(anchor));
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter((link) => !resolves(link))).toEqual([]);
});

test('the README links to every page', () => {
  const linked = linksOf('README.md').map(({ path }) => path);
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual([]);
});
