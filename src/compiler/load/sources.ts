import type { Finding, Findings, Place, Severity } from '../../catalog/diagnostics.js';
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
  text?: string;
  parsed?: { value: unknown };
  isMissing?: boolean;
  isClean?: boolean;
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
    const source = this.#read.get(file) ?? this.#load(file);
    this.#read.set(file, source);
    return (
      source.parsed ?? { failure: `names ${file}, which ${source.isMissing ? 'does not exist' : 'cannot be read'}` }
    );
  };

  /** Each file that has been asked for. */
  get all(): ReadonlyMap<string, Source> {
    return this.#read;
  }

  /** Takes note of a file that is not YAML, so that findings in it can be located too. */
  remember(file: string, text: string): void {
    this.#read.set(file, { text });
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

  #load(file: string): Source {
    const place = { file, path: [] };
    let text: string;
    try {
      if (this.files.size(file) > MAX_FILE_BYTES) {
        this.findings.report('file-too-large', place, '32 MB');
        return {};
      }
      text = utf8.decode(this.files.read(file));
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code === 'ENOENT') return { isMissing: true };
      this.findings.report('file-unreadable', place, message);
      return {};
    }
    const known = this.earlier?.get(file);
    if (known?.isClean && known.text === text) return known;
    const before = this.findings.errors;
    const parsed = parseYaml(text, file, this.findings);
    return { text, parsed, isClean: this.findings.errors === before };
  }
}
