// What a name says of its value, at run time. The three tests differ in what a wrong guess costs.

const WORDS =
  'pass(word|wd|phrase)|secret|token|(api|app|access|auth|secret|private|consumer|subscription)[_-]?key|authorization|credentials?|cookie';
const ENDS_SO = new RegExp(`(${WORDS}|^key)$`, 'i');
const MENTIONS = new RegExp(WORDS, 'i');
const HINTS = /key|auth|pass|pwd|sess|sig|jwt|bearer|licen[cs]e|hmac|hash|salt|cred|code|(^|[^a-z])(pin|otp|sid|pw)/i;
/** Words and vendors' names that hold a hint and mean something else. */
const LOOKALIKES =
  /author(?!i[sz])|auth0|keycloak|keyword|monkey|passenger|compass|assess|(as|con|de|docu|hello)sign|signal|credit|hashicorp|pinecone|pinterest|encode|(area|branch|company|country|currency|language|locale|market|postal|region|shop|site|store|zip)[_-]?code/gi;

/** The value is a credential, and not something about one, such as a `token_type`. */
export const namesCredential = (name: string): boolean => ENDS_SO.test(name);

/** The value is better left out of a record. */
export const mentionsCredential = (name: string): boolean => MENTIONS.test(name);

/** The value cannot be taken for harmless, however it looks. */
export const mayNameCredential = (name: string): boolean =>
  MENTIONS.test(name) || HINTS.test(name.replace(LOOKALIKES, '-'));
