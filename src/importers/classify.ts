import type { ToolClass } from '../catalog/model.js';
import { resolver } from '../schema/references.js';
import type { Schemas } from '../schema/schema.js';
import { accessOf } from './classes/access.js';
import { changeOf } from './classes/change.js';
import { isAboutAddress, isNearSecrets, secretNamed } from './classes/credentials.js';
import { objectionsTo } from './classes/objections.js';
import { proofOfRead } from './classes/reads.js';
import { isOfRecords, NEAR, secretIn } from './classes/secrets.js';
import { sendingOf } from './classes/sending.js';
import { suspicionOf } from './classes/suspicion.js';
import { type Wording, wordingOf } from './classes/wording.js';
import type { Reply } from './evidence.js';
import type { Operation } from './imported.js';

export interface Guess {
  class: ToolClass;
  reason: string;
  /** What a reviewer should know, each as a sentence. They are written in the tool's file. */
  doubts?: string[];
  /** The definition's `destructive`, where the source tells. */
  destructive?: boolean;
  /** The field or the thing in its reply that makes it `operator`. */
  secret?: string;
}

export interface ClassOptions {
  writes: boolean;
  schemas: Schemas;
  /** The paths that its tool keeps of the reply. */
  pick?: string[];
}

/** An operation reaches a model only as far as its source proves that it should. */
export function classify(operation: Operation, options: ClassOptions): Guess {
  const wording = wordingOf(operation);
  const objections = operation.evidence?.isHeldToReading ? [] : objectionsTo(operation, wording);
  const seeming = proofOfRead(operation, wording);
  const proof = objections.length === 0 ? seeming : undefined;
  const { secret, doubts } = secretOf(operation, wording, proof !== undefined, options);
  if (seeming && !proof) doubts.push(`It looks like a read, but ${objections.join(', and ')}.`);

  const change = proof ? undefined : changeOf(operation, wording);
  const destructive = change && (change.destroys || operation.evidence?.hints?.destructive);
  const guess = (kind: ToolClass, reason: string): Guess => ({ class: kind, reason, doubts, destructive });

  const sending = change && sendingOf(change, wording, operation.effect);
  if (secret) {
    if (sending) doubts.push(`Without its secret it would be "send": ${sending}.`);
    return { ...guess('operator', `its reply holds a secret (${secret})`), secret };
  }
  if (proof) {
    if (operation.effect !== 'safe') doubts.push('Only its words show that it reads. Check that it changes nothing.');
    return guess('read', proof);
  }
  if (sending) return guess('send', sending);
  const access = change && accessOf(change, wording);
  if (access) return guess('operator', access);
  const suspicion = change && suspicionOf(operation, wording, change, resolver(operation.input, options.schemas));
  if (suspicion) {
    doubts.push(`It may be more than an ordinary write: ${suspicion.signs.join(', ')}.`);
    return guess('operator', `its words suggest that it bears on ${suspicion.topic}`);
  }
  return options.writes
    ? guess('write', 'nothing shows that it reaches people, money or access')
    : guess('operator', 'it may change something, and has not been reviewed');
}

function secretOf(operation: Operation, wording: Wording, isRead: boolean, { schemas, pick }: ClassOptions) {
  const { output, evidence } = operation;
  const reply: Reply = evidence?.reply ?? { schema: output, resolve: resolver(output ?? {}, schemas) };
  // A POST on one stored thing has no query to carry. It is a POST so that its reply is guarded.
  const isGuarded = operation.effect === 'creates' && /\}[^#]*\/(list|get)\w*$/i.test(evidence?.path ?? '');
  const named = secretNamed(wording) ?? (isGuarded && isAboutAddress(wording) ? 'signed url' : undefined);
  const field = secretIn(reply, { isRead, isAboutSecret: named !== undefined || isNearSecrets(wording) }, pick);
  const path = field?.path.join('.');
  // What is fetched by POST is often made on the spot, as a token is.
  const isFetched =
    isGuarded || (operation.effect === 'creates' && !/^(list|describe|search|query)$/.test(wording.name.verb ?? ''));
  const isBlind = isRead && !pick && named !== undefined && (isFetched || !isOfRecords(reply));
  const secret = field && field.distance <= NEAR ? path : isBlind ? named : undefined;
  const doubts: string[] = [];
  if (secret && secret === path)
    doubts.push(`Its reply holds a secret in ${path}. Leave that out with "pick" before you change its class.`);
  else if (secret)
    doubts.push(`It is named after a secret (${secret}), and nothing shows that its reply leaves that out.`);
  else if (path) doubts.push(`Its reply may hold a secret far down, in ${path}. "pick" can leave that out.`);
  else if (named && isRead && !pick) doubts.push(`It is named after a secret (${named}), though its reply shows none.`);
  return { secret, doubts };
}
