import { type SyntheticEvent, useMemo, useState } from 'react';
import type { ToolDetail } from '../../shapes.js';
import { pretty } from '../parts.js';
import { Fields } from './fields.js';
import { formSchemaOf } from './form-schema.js';
import { toArguments, toEntered } from './values.js';

interface Props {
  tool: ToolDetail;
  isRunning: boolean;
  onRun(body: string): void;
}

/** A tool's arguments, as fields or as JSON text. What was entered outlasts a reload of the tool. */
export function ArgumentsEditor({ tool, isRunning, onRun }: Props) {
  const source = JSON.stringify(tool.input);
  const schema = useMemo(() => formSchemaOf(JSON.parse(source)), [source]);
  const [entered, setEntered] = useState<unknown>({});
  /** Rises when the fields are filled from elsewhere. */
  const [fills, setFills] = useState(0);
  const [text, setText] = useState<string>();
  const [problem, setProblem] = useState<string>();
  const isJson = !schema || text !== undefined;
  const body = () => (schema && !isJson ? pretty(toArguments(schema, entered) ?? {}) : (text ?? '{}'));

  const attempt = (work: () => void) => (event: SyntheticEvent) => {
    event.preventDefault();
    try {
      setProblem(undefined);
      work();
    } catch (error) {
      setProblem((error as Error).message);
    }
  };
  function showInForm(json: string) {
    if (!schema) return;
    setEntered(toEntered(schema, JSON.parse(json.trim() || '{}')));
    setFills(fills + 1);
    setText(undefined);
  }
  function showExample(example: object) {
    try {
      if (isJson) setText(pretty(example));
      else showInForm(pretty(example));
    } catch {
      setText(pretty(example));
    }
  }

  return (
    <form className="card" noValidate onSubmit={attempt(() => onRun(body()))}>
      <div className="title">
        <h2>Arguments</h2>
        <div className="switch">
          <button
            type="button"
            aria-pressed={!isJson}
            disabled={!schema}
            onClick={attempt(() => isJson && showInForm(body()))}
          >
            Form
          </button>
          <button type="button" aria-pressed={isJson} onClick={attempt(() => setText(body()))}>
            JSON
          </button>
        </div>
      </div>
      {isJson ? (
        <textarea
          className="json whole"
          aria-label="Arguments as JSON"
          rows={6}
          spellCheck={false}
          value={text ?? '{}'}
          onChange={(event) => setText(event.target.value)}
        />
      ) : Object.keys(schema.properties ?? {}).length === 0 ? (
        <p className="soft">This tool takes no arguments.</p>
      ) : (
        <Fields key={`${fills} ${source}`} schema={schema} initial={entered} onChange={setEntered} />
      )}
      {problem && (
        <p className="error" role="alert">
          {problem}
        </p>
      )}
      <div className="actions">
        <button type="submit" className="main" aria-disabled={isRunning}>
          {isRunning ? 'Running…' : 'Run'}
        </button>
        {tool.examples.map((example, index) => (
          <button type="button" key={index} onClick={attempt(() => showExample(example))}>
            Fill in example{tool.examples.length > 1 && ` ${index + 1}`}
          </button>
        ))}
        {tool.class !== 'read' && <small>This runs for real, as you.</small>}
      </div>
    </form>
  );
}
