export function escapeRegExp(text: string): string {
  return text.replace(/\W/g, '\\$&');
}

/** Matches the whole of a text. `*` stands for any characters, `/` among them, and nothing else is special. */
export function globToRegExp(glob: string, flags = ''): RegExp {
  return new RegExp(`^${glob.split(/\*+/).map(escapeRegExp).join('.*')}$`, flags);
}
