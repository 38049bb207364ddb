import { claimName } from '../../../base/words.js';
import { snakeCase } from '../../../importers/names.js';

/** Gives each further address or credential a word of its own, for the name of the API that has it. */
export class ApiNames {
  readonly #names = new Map<string, string>();
  readonly #taken = new Set(['public']);

  of(key: string, words: string): string {
    const wanted = snakeCase(words).slice(0, 30).replace(/_$/, '') || 'other';
    const name = this.#names.get(key) ?? claimName(wanted, this.#taken);
    this.#names.set(key, name);
    return name;
  }
}
