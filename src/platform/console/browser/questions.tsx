import { useState } from 'react';
import type { Answers, Asked, Question } from '../shapes.js';
import { ArgumentsEditor } from './form/arguments-editor.js';
import type { Draft } from './form/draft.js';
import { OnceButton } from './once-button.js';
import { pretty } from './parts.js';

type Responses = Answers['inputResponses'];

/** The specification has a client show a field's default as its value. */
function startOf({ params: { requestedSchema } }: Question): Draft {
  const defaults = Object.entries(requestedSchema.properties ?? {}).map(([name, it]) => [name, it.default]);
  return { text: pretty(Object.fromEntries(defaults)) };
}

/** A field is named by its key, so its title, which is written for the person, goes with its description. */
function formOf({ params: { requestedSchema } }: Question) {
  const fields = Object.entries(requestedSchema.properties ?? {}).map(([name, it]) => [
    name,
    { ...it, description: [it.title, it.description].filter(Boolean).join(': ') },
  ]);
  const input = { ...requestedSchema, properties: Object.fromEntries(fields), additionalProperties: false };
  return { class: 'write', input, examples: [] };
}

/** A round of questions, one after another. They are sent together once the last is answered. */
export function Questions(props: { requests: Asked['inputRequests']; onAnswer(responses: Responses): void }) {
  const { requests, onAnswer } = props;
  const all = Object.entries(requests);
  const [drafts, setDrafts] = useState(() => all.map(([, question]) => startOf(question)));
  const [given, setGiven] = useState<Responses[string][]>([]);
  const at = given.length;
  const [key, question] = all[at] as [string, Question];

  function respond(response: Responses[string]) {
    const responses = [...given, response];
    if (responses.length < all.length) return setGiven(responses);
    // If the server refuses an answer, the person goes through them again with what they typed.
    setGiven([]);
    onAnswer(Object.fromEntries(responses.map((it, index) => [all[index]?.[0], it])));
  }
  return (
    <ArgumentsEditor
      key={key}
      scope="question"
      heading={all.length > 1 ? `Question ${at + 1} of ${all.length}` : 'Question'}
      intro={<p className="question">{question.params.message}</p>}
      tool={formOf(question)}
      draft={drafts[at]}
      onChange={(draft) => setDrafts(drafts.with(at, draft))}
      onRun={(body) => respond({ action: 'accept', content: JSON.parse(body) })}
    >
      <OnceButton type="submit" className="main">
        Answer
      </OnceButton>
      <OnceButton type="button" onClick={() => respond({ action: 'decline' })}>
        Decline
      </OnceButton>
      <OnceButton type="button" onClick={() => respond({ action: 'cancel' })}>
        Dismiss
      </OnceButton>
    </ArgumentsEditor>
  );
}
