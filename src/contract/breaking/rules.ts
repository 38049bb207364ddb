export const CLASSES = ['breaking', 'exposure', 'warning', 'safe'] as const;

/** `breaking` stops a working agent, and `exposure` hands one more power. Those two fail a check. */
export type ChangeClass = (typeof CLASSES)[number];

/** Every kind of change, by its stable code. */
export const RULES = {
  'tool-removed': 'breaking',
  'tool-renamed': 'breaking',
  'tool-hidden': 'breaking',
  'scope-added': 'breaking',
  'toolset-removed': 'breaking',
  'toolset-left': 'breaking',
  'argument-required': 'breaking',
  'argument-removed': 'breaking',
  'input-narrowed': 'breaking',
  'output-field-lost': 'breaking',
  'output-widened': 'breaking',
  'task-required': 'breaking',
  'key-required': 'breaking',
  'confirm-required': 'breaking',
  'connect-required': 'breaking',
  'propose-dropped': 'breaking',
  'limit-dropped': 'breaking',
  'resource-removed': 'breaking',
  'prompt-removed': 'breaking',
  'mode-changed': 'breaking',
  'not-compared': 'breaking',

  'tool-exposed': 'exposure',
  'write-made-read': 'exposure',
  'scope-dropped': 'exposure',
  'confirm-dropped': 'exposure',
  'confirm-narrowed': 'exposure',
  'propose-added': 'exposure',
  'propose-widened': 'exposure',
  'rate-loosened': 'exposure',
  'trusted-set': 'exposure',
  'privileged-dropped': 'exposure',
  'input-loosened': 'exposure',
  'implementation-changed': 'exposure',
  'pick-widened': 'exposure',
  'harmless-claimed': 'exposure',
  'connection-changed': 'exposure',
  'bind-dropped': 'exposure',
  'bind-changed': 'exposure',
  'preset-widened': 'exposure',
  'role-widened': 'exposure',
  'limit-applied': 'exposure',
  'structured-content': 'exposure',
  'app-widened': 'exposure',
  'console-set': 'exposure',
  'origin-changed': 'exposure',
  'shared-set': 'exposure',
  'egress-widened': 'exposure',
  'package-allowed': 'exposure',

  'write-added': 'warning',
  'argument-added': 'warning',
  'request-extended': 'warning',
  'handler-moved': 'warning',
  'pick-narrowed': 'warning',
  'harmless-withdrawn': 'warning',
  'behavior-changed': 'warning',
  'description-changed': 'warning',
  'default-changed': 'warning',
  'output-enum-grew': 'warning',
  'input-key-claimed': 'warning',
  'output-field-dropped': 'warning',
  'timeout-shortened': 'warning',
  'rate-tightened': 'warning',
  undecided: 'warning',

  'tool-added': 'safe',
  'prompt-added': 'safe',
  'deprecated-tool-removed': 'safe',
  'input-widened': 'safe',
  'output-narrowed': 'safe',
  'setting-changed': 'safe',
} as const satisfies Record<string, ChangeClass>;

export type ChangeCode = keyof typeof RULES;

/** What a comparison says of one change, before it is given its class and fingerprint. */
export interface Note {
  code: ChangeCode;
  message: string;
  /** In the tool's definition, or in `toolc.yaml`. */
  path: readonly (string | number)[];
  /** The schema of the new catalog that it is about, where `path` alone may not lead. */
  node?: object;
  witness?: unknown;
  /** What tells it from another change with the same message, for its fingerprint. */
  identity?: string;
  /** What was edited, where several tools may have it. Notes with one code and one site are one finding. */
  site?: string;
}
