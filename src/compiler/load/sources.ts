import { type Finding, Findings, type Place, type Severity } from '../../catalog/diagnostics.js';
import { digestOf } from '../digest.js';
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
  /** Only its digest has been asked for, so it has not been parsed. */
  isUnopened?: boolean;
  offsetOf?: ReturnType<typeof offsetFinder>;
}

/** Where paths were found in files, by the file's digest and the path. */
export type Offsets = Record<string, number>;

/** What an earlier reading can spare this one. */
export interface EarlierSources {
  /** A file that is unchanged, and had nothing to report, is not parsed again. */
  sources?: ReadonlyMap<string, Source>;
  offsets?: Offsets;
}

/** Reads each file once, and turns places in them back into lines and columns. */
export class Sources {
  /** Each file whose value has been asked for, in turn. */
  readonly log: string[] = [];
  readonly offsets: Offsets = {};
  readonly #read = new Map<string, Source>();

  constructor(
    readonly files: ProjectFiles,
    private readonly findings: Findings,
    private readonly earlier: EarlierSources = {},
  ) {}

  /** A file's value, or why a reference to it fails. What is wrong inside the file is reported in the file. */
  read = (file: string): { value: unknown } | { failure: string } => {
    this.log.push(file);
    const known = this.#read.get(file);
    const source = known && !known.isUnreported ? known : this.#load(file, this.findings);
    this.#read.set(file, source);
    return (
      source.parsed ?? { failure: `names ${file}, which ${source.isMissing ? 'does not exist' : 'cannot be read'}` }
    );
  };

  /** Looks at a file that may belong to another program, and so reports nothing. */
  peek(file: string): Source {
    const known = this.#read.get(file);
    if (known && !known.isUnreported) return known;
    const source = this.#load(file, new Findings());
    this.#read.set(file, source.isClean ? source : { ...source, isUnreported: true });
    return source;
  }

  /** Of a file's bytes, which are not parsed for it. Nothing if they cannot be had. */
  digestOf(file: string): string | undefined {
    if (!this.#read.has(file)) this.#read.set(file, this.#unopened(file));
    const bytes = this.#read.get(file)?.bytes;
    return bytes && digestOf(bytes);
  }

  #unopened(file: string): Source {
    try {
      const bytes = this.files.size(file) > MAX_FILE_BYTES ? undefined : this.files.read(file);
      const known = this.earlier.sources?.get(file);
      if (known?.isClean && known.bytes && bytes && Buffer.compare(known.bytes, bytes) === 0) return known;
      return { bytes, text: bytes && utf8.decode(bytes), isUnreported: true, isUnopened: true };
    } catch {
      // It is reported if the file's value is asked for.
      return { isUnreported: true };
    }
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
    return { file, ...positionAt(source.text, offset ?? this.#offsetOf(file, source, path)) };
  }

  #offsetOf(file: string, source: Source, path: Place['path']): number {
    if (!source.bytes) return 0;
    const find = () => {
      const opened = source.isUnopened ? this.peek(file) : source;
      if (opened.parsed) opened.offsetOf ??= offsetFinder(opened.text as string);
      return opened.offsetOf?.(path) ?? 0;
    };
    const key = digestOf(source.bytes) + JSON.stringify(path);
    this.offsets[key] ??= this.earlier.offsets?.[key] ?? find();
    return this.offsets[key];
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
      // What is parsed must be what a digest was taken of.
      bytes = this.#read.get(file)?.bytes ?? this.files.read(file);
      text = utf8.decode(bytes);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code === 'ENOENT') return { isMissing: true };
      findings.report('file-unreadable', place, message);
      return { bytes };
    }
    const known = this.earlier.sources?.get(file);
    if (known?.isClean && known.text === text) return known;
    const before = findings.errors;
    const parsed = parseYaml(text, file, findings);
    return { bytes, text, parsed, isClean: findings.errors === before };
  }
}
