import { type Finding, Findings, type Place, type Severity } from '../../catalog/diagnostics.js';
import type { ProjectFiles } from './files.js';
import { offsetFinder, parseYaml, positionAt } from './yaml.js';

const MAX_FILE_BYTES = 32 * 1024 * 1024;
const utf8 = new TextDecoder('utf-8', { fatal: true });

export interface Location {
  file: string;
  line: number;
  column: number;
  /** The text of the line. */
  source?: string;
}

export interface Diagnostic extends Location {
  severity: Severity;
  code: string;
  message: string;
  hint: string;
  /** A note's message without its detail. */
  summary?: string;
}

export interface Source {
  bytes?: Uint8Array;
  text?: string;
  parsed?: { value: unknown };
  isMissing?: boolean;
  isClean?: boolean;
  /** What is wrong with it, if anything, has not been reported. */
  isUnreported?: boolean;
  offsetOf?: ReturnType<typeof offsetFinder>;
}

/** Reads each file once, and turns places in them back into lines and columns. */
export class Sources {
  readonly #read = new Map<string, Source>();

  constructor(
    readonly files: ProjectFiles,
    private readonly findings: Findings,
    /** An earlier reading's files. One that is unchanged, and had nothing to report, is not parsed again. */
    private readonly earlier?: ReadonlyMap<string, Source>,
  ) {}

  /** A file's value, or why a reference to it fails. What is wrong inside the file is reported in the file. */
  read = (file: string): { value: unknown } | { failure: string } => {
    const known = this.#read.get(file);
    const source = known && !known.isUnreported ? known : this.#load(file, this.findings);
    this.#read.set(file, source);
    return (
      source.parsed ?? { failure: `names ${file}, which ${source.isMissing ? 'does not exist' : 'cannot be read'}` }
    );
  };

  /** Looks at a file that may belong to another program, and so reports nothing. */
  peek(file: string): Source {
    const source = this.#read.get(file) ?? this.#load(file, new Findings());
    if (!this.#read.has(file)) this.#read.set(file, source.isClean ? source : { ...source, isUnreported: true });
    return source;
  }

  /** A file that is not YAML, or why it cannot be had, in words that follow its name. Gives nothing if it is too large. */
  readBytes(file: string, maxBytes: number): Uint8Array | string | undefined {
    this.rememberBytes(file, undefined);
    try {
      if (this.files.size(file) > maxBytes) return undefined;
      const bytes = this.files.read(file);
      this.rememberBytes(file, bytes);
      return bytes;
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      return code === 'ENOENT' ? 'does not exist' : `cannot be read: ${message.replace(/\.$/, '')}`;
    }
  }

  /** Takes note of a file that the catalog depends on, even a missing one, so that `generate` and `dev` see it change. */
  rememberBytes(file: string, bytes: Uint8Array | undefined): void {
    if (this.#read.get(file)?.bytes) return;
    this.#read.set(file, { bytes, text: bytes && new TextDecoder().decode(bytes), isUnreported: true });
  }

  /** Each file that has been asked for. */
  get all(): ReadonlyMap<string, Source> {
    return this.#read;
  }

  /** Takes note of a file that is not YAML, so that findings in it can be located too. */
  remember(file: string, text: string): void {
    this.#read.set(file, { ...this.#read.get(file), text });
  }

  locate({ file, path, offset }: Place): Location {
    const source = this.#read.get(file);
    if (source?.text === undefined) return { file, line: 1, column: 1 };
    if (offset === undefined && source.parsed) source.offsetOf ??= offsetFinder(source.text);
    return { file, ...positionAt(source.text, offset ?? source.offsetOf?.(path) ?? 0) };
  }

  /** In the order of files and lines. */
  diagnose(findings: readonly Finding[]): Diagnostic[] {
    const diagnostics = findings.map(({ place, ...finding }) => ({ ...this.locate(place), ...finding }));
    return diagnostics.sort((a, b) => a.file.localeCompare(b.file, 'en') || a.line - b.line || a.column - b.column);
  }

  #load(file: string, findings: Findings): Source {
    const place = { file, path: [] };
    let bytes: Uint8Array | undefined;
    let text: string;
    try {
      if (this.files.size(file) > MAX_FILE_BYTES) {
        findings.report('file-too-large', place, '32 MB');
        return {};
      }
      bytes = this.files.read(file);
      text = utf8.decode(bytes);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code === 'ENOENT') return { isMissing: true };
      findings.report('file-unreadable', place, message);
      return { bytes };
    }
    const known = this.earlier?.get(file);
    if (known?.isClean && known.text === text) return known;
    const before = findings.errors;
    const parsed = parseYaml(text, file, findings);
    return { bytes, text, parsed, isClean: findings.errors === before };
  }
}
