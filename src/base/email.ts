import { domainToASCII, domainToUnicode } from 'node:url';

const folded = (email: string): string => email.trim().normalize('NFKC').toLowerCase().replaceAll('\0', '');

/** Only a name with accents or punycode is respelt: `node:url` would also read `1` as an IP address, and cut at a `/`. */
function withDomain(email: string, spell: (domain: string) => string): string {
  return email.replace(/(?<=@)[^@/\\?#%:]+$/, (it) => (/\P{ASCII}|xn--/u.test(it) && spell(it)) || it);
}

/** One spelling for all the ways in which keyboards, browsers and pasting give an address. */
export function canonicalEmail(email: string): string {
  const visible = folded(email).replace(/[\s\p{Default_Ignorable_Code_Point}]/gu, '');
  return withDomain(visible.normalize('NFKC'), domainToUnicode);
}

/** How an address may have been stored, the closest first. Earlier releases kept its domain as it was typed. */
export function spellingsOf(email: string): string[] {
  const canonical = canonicalEmail(email);
  return [folded(email), canonical, withDomain(canonical, domainToASCII)];
}
