// The English that APIs are written in. Verbs are in their plain form, and nouns in the singular.

export const set = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** These prove a read even behind a POST. */
export const READS = set(`get list describe search query find lookup count fetch retrieve read show view browse preview
  estimate calculate lint validate autocomplete suggest geocode inspect enumerate compare explain`);

/** Those of them that are nouns or adjectives too. */
export const VERBS_THAT_ARE_NOUNS = set('read view list count query estimate show preview');

/** Before one of these, a verb is part of a noun: `update_history`, "Import status". */
export const RECORDS =
  set(`status history log info information detail summary count state result progress option preview
  url date time statistic report list`);

/** These agree with a safe method, and prove nothing without one. */
export const LOOKS = set(`return check download watch provide give display obtain determine look see compute convert
  filter head ping echo stream indicate contain represent tell output render parse translate analyze analyse
  detect identify resolve extract discover access load gather collect select pull poll yield predict evaluate measure
  summarize match decode encode format supply present offer include specify export compile manage monitor trace locate
  explore print scroll combine aggregate infer visualize retrieval split expand wait`);

export const CREATES = set(`create add insert submit make initiate initialize new post place issue start schedule queue
  enqueue open request generate register raise record put write leave`);

export const DESTROYS =
  set(`delete del remove destroy purge erase wipe drop clear truncate terminate discard prune flush
  reset overwrite kill expunge trash deprovision`);

/** Verbs that are hardly ever nouns. One of them as a name's verb or a path's end is a change, whatever the method. */
export const CHANGES =
  set(`create add insert submit make initiate initialize enqueue generate register delete del remove
  destroy purge erase wipe clear truncate terminate discard prune flush reset overwrite kill expunge update edit modify
  put set replace upsert save write append prepend revoke rotate enable disable cancel restore upload rename move
  approve reject accept decline deny dismiss execute invoke activate install attach detach associate assign allocate
  apply authorize authenticate subscribe suspend resume pause stop start restart reboot shutdown abort renew refresh
  confirm finalize finish close join leave kick ban mute follow publish promote demote migrate provision resize expire
  invalidate redeem consume acknowledge ack increment decrement increase decrease toggle send notify pay buy sell donate
  withdraw remind login logout logon logoff signin signout signup enroll impersonate clone duplicate revert undo rollback
  retry rerun rebuild reindex redeliver reload reopen configure connect disconnect hide dequeue receive acquire
  deprovision assume recover synchronize hangup optin optout mint`);

/** Verbs that are as often nouns. One is a verb only where the grammar shows it: `blockUser`, but not `/blocks/{id}`. */
const CHANGES_OR_NOUNS = set(`post patch change mark archive merge copy import sync run trigger launch deploy lock
  block link tag star pin like vote rate flag report share grant invite book order purchase charge refund capture
  transfer schedule queue issue place open request record commit push reply forward call dial email mail complete claim
  reserve release void upgrade downgrade switch swap exchange sign verify test process play skip seek drop trash watch
  fork favorite bookmark comment broadcast tweet deposit checkout scale failover bind mount store log track raise turn pop`);

export const SENDS = set(`send resend notify invite reinvite remind redeliver sendmail broadcast tweet retweet dial
  publish announce reply forward email mail sms fax call text page escalate dispatch comment nudge subscribe speak say transmit`);

export const PAYS = set(`pay buy sell donate withdraw purchase charge refund capture transfer payout deposit book order
  checkout settle disburse reverse void redeem renew reserve bid trade topup rent hire recharge bill tip finalize
  cashout cashin preorder repay reimburse tokenize`);

/** Making one of these reaches a person. */
export const MESSAGES =
  set(`message msg invitation invite email mail sms mms fax notification reply tweet retweet call comment
  broadcast announcement reminder campaign newsletter participant attendee recipient envelope letter postcard post
  dm whisper toot otp challenge verification voice incident signature discussion panelist registrant invitee`);

/** Making or moving one of these commits money. */
export const MONEY = set(`payment charge refund payout transfer capture donation purchase order withdrawal deposit
  reversal checkout disbursement settlement topup transaction trade bid booking reservation subscription invoice bill
  credit debit loan mandate wire remittance payroll payrun fund dispute chargeback billing wallet money
  ach sale offering repayment prepayment preorder bet wager premium postage offer`);

export const GRANTS = set(`grant revoke authorize deauthorize authenticate ban unban block unblock suspend unsuspend
  impersonate assume login logout logon logoff signin signout signup enroll unenroll share unshare install uninstall
  kick rotate regenerate unlock allow deny permit restrict whitelist blacklist decrypt exec reveal unmask`);

/** A change that names one of these anywhere is a change of access. */
export const ACCESS =
  set(`permission role acl iam rbac credential password passwd passphrase secret token apikey webhook
  hook oauth oauth2 sso saml oidc ldap scim mfa 2fa totp auth authentication authorization privilege entitlement
  collaborator membership owner ownership firewall whitelist allowlist blacklist blocklist denylist certificate cert
  access login grant consent impersonation keypair ssh gpg security sharing visibility protection authenticator
  authorizer kubeconfig ingress egress trust rolebinding clusterrole clusterrolebinding serviceaccount encryption
  ban restriction openid idp cors command shell sudo identity share shared forwarding delegate delegation collaboration tfa passkey
  lockout revocation cvc cvv administrator superuser signin federation vpn exec`);

/** A change is one of access where one of these is the thing changed: `deleteUser`, but not `addUserPlaylist`. */
export const PRINCIPALS = set(`user member account admin administrator group usergroup team key session policy
  principal guest moderator manager maintainer operator staff employee agent teammate subuser subaccount seat
  client installation integration tenant organization org scope factor pin callback assistant tester
  variable env public private privacy approver holder username shopper guardian developer reseller orgunit handshake
  organizer coorganizer cohost presenter editor viewer contributor signer teacher supervisor technician`);

export const DETERMINERS = set(`a an the all one any this that these those your my its their each every new existing
  multiple specified specific given some up out`);

export const PREPOSITIONS = set('by for from to in on of with at into as via using within under');

/** Verbs that are run into their objects, as in `addwebhook`, without the words that only start like them. */
export const JOINED_VERB =
  /^(get|list(?!en|ing|ed$)|create(?!d)|delete(?!d)|update(?!d)|remove(?!d)|add(?!re|it|on|ed|er)|set(?!t|up|list)|send(?!er|ing|grid)|drop(?!let|down|box|p|off|sh)|enable(?!d|ment)|disable(?!d)|reset|cancel(?!l|ed))(?=[a-z]{3})/;

/** One of these is about the word before it, as a refund request is a refund. */
export const CARRIERS = set('request thread job intent session attempt schedule execution instruction limit switch');

/** These only describe the thing that they are put on. */
export const ANNOTATIONS = set(`tag tagging label note attachment metadata history record template report draft category
  image logo avatar photo file document export feedback reaction evidence`);

/** `policies` is `policy`, and `creates` is `create`. */
export function plain(word: string): string {
  if (word.length < 4 && word !== 'ips') return word;
  if (word.endsWith('ies')) return `${word.slice(0, -3)}y`;
  if (/(ss|sh|ch|x)es$/.test(word) && word !== 'caches') return word.slice(0, -2);
  return /[^su]s$/.test(word) ? word.slice(0, -1) : word;
}

/** Also `unarchive`, `resubmit` and `deregister`. */
export function isChange(word: string): boolean {
  const [, prefix, rest = ''] = /^(un|re|de|dis)(.{3,})$/.exec(word) ?? [];
  return CHANGES.has(word) || CHANGES.has(rest) || (prefix === 'un' && CHANGES_OR_NOUNS.has(rest));
}

export function mayChange(word: string): boolean {
  return isChange(word) || CHANGES_OR_NOUNS.has(word) || SENDS.has(word);
}

export function isVerb(word: string): boolean {
  return READS.has(word) || mayChange(word);
}
