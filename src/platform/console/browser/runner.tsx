import { useState } from 'react';
import type { ToolDetail } from '../shapes.js';
import { AppPreview } from './app-preview.js';
import { ArgumentsEditor } from './form/arguments-editor.js';
import { OnceButton } from './once-button.js';
import { Outcome } from './outcome.js';
import { isAwaited, isUnderWay, run, runsOf, sendAnswers, setDraft } from './runs.js';
import { useStore } from './store.js';

export function Runner({ tool }: { tool: ToolDetail }) {
  const runs = useStore(runsOf(tool.name));
  const { last, result, isRunning = false } = runs;
  /** What was there when the page was opened takes neither the focus nor the scroll. */
  const [found] = useState(last);
  const isNew = last !== found;
  const isBusy = isRunning || isUnderWay(last);
  return (
    <>
      <ArgumentsEditor
        tool={tool}
        draft={runs.draft}
        onChange={(draft) => setDraft(tool.name, draft)}
        problems={last?.failure?.problems}
        onRun={(body) => run(tool, body)}
      >
        <OnceButton type="submit" className="main" aria-disabled={isBusy}>
          {isBusy ? 'Running…' : 'Run'}
        </OnceButton>
        {tool.class !== 'read' && <small>This runs for real, as you.</small>}
      </ArgumentsEditor>
      {tool.app && last && result && <AppPreview tool={tool} body={last.body} result={result} />}
      {last && (
        <Outcome
          {...{ tool, last, result, isRunning, isNew }}
          isAwaited={isAwaited(runs)}
          onRun={(isRepeat) => run(tool, last.body, isRepeat)}
          onAnswer={(answers) => sendAnswers(tool, answers)}
        />
      )}
    </>
  );
}
