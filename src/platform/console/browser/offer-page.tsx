import { useCallback, useState } from 'react';
import { UriTemplate } from '../../../base/uri-template.js';
import type { Answers, Asked, Block, Offer, ResourceContents } from '../shapes.js';
import { ApiError, post } from './api.js';
import { Content, Resource } from './contents.js';
import { Failure } from './failure.js';
import { ArgumentsEditor } from './form/arguments-editor.js';
import type { Draft } from './form/draft.js';
import { Suggesting } from './form/suggestions.js';
import { Markdown } from './markdown.js';
import { OnceButton } from './once-button.js';
import { pretty, takeFocus } from './parts.js';
import { hrefOf, type Place } from './place.js';
import { Questions } from './questions.js';
import { failureOf, type Run } from './runs.js';
import { keep, recall } from './tab-storage.js';

type Values = Record<string, string>;

interface Given extends Partial<Asked> {
  contents?: ResourceContents[];
  messages?: { role: string; content: Block }[];
}

interface Tried {
  body: string;
  given?: Given;
  failure?: Run['failure'];
}

function formOf(offer: Offer) {
  const properties = offer.arguments.map(({ name, description }) => [name, { type: 'string', description }]);
  const required = offer.arguments.filter((it) => it.required).map(({ name }) => name);
  const input = { type: 'object', properties: Object.fromEntries(properties), required, additionalProperties: false };
  return { class: 'read', input, examples: [] };
}

function requestOf({ name, uri }: Offer, values: Values) {
  if (uri === undefined) return { method: 'prompts/get', params: { name, arguments: values } };
  try {
    return { method: 'resources/read', params: { uri: new UriTemplate(uri).expand(values) } };
  } catch (error) {
    throw new ApiError(0, { code: 'bad_request', message: `The URI ${(error as Error).message}.` });
  }
}

/** A resource or a prompt, with a form to try it. `values` are those of a link that led here. */
export function OfferPage({ offer, place, values }: { offer: Offer; place: Place; values?: Values }) {
  const { name, uri } = offer;
  const kept = `draft ${place.view}/${name}`;
  const [draft, setDraft] = useState<Draft | undefined>(() => (values ? { text: pretty(values) } : recall(kept)));
  const [tried, setTried] = useState<Tried>();
  const [isRunning, setRunning] = useState(false);

  async function send(body: string, answers?: Answers) {
    if (isRunning) return;
    setRunning(true);
    try {
      const { method, params } = requestOf(offer, JSON.parse(body));
      setTried({ body, given: await post<Given>('mcp', { method, params: { ...params, ...answers } }) });
    } catch (error) {
      // An answer that was refused can be mended.
      setTried({ body, failure: failureOf(error as ApiError), given: answers && tried?.given });
    }
    setRunning(false);
  }
  const suggest = useCallback(
    async (argument: { name: string; value: string }, filled: Values) => {
      const ref = uri === undefined ? { type: 'ref/prompt', name } : { type: 'ref/resource', uri };
      const params = { ref, argument, context: { arguments: filled } };
      const found = await post<{ completion: { values: string[] } }>('mcp', { method: 'completion/complete', params });
      return found.completion.values;
    },
    [name, uri],
  );

  const { given, failure } = tried ?? {};
  const { inputRequests, requestState } = given ?? {};
  return (
    <>
      <h1 tabIndex={-1} ref={takeFocus}>
        {offer.title ?? name}
      </h1>
      <Markdown text={offer.description} />
      {uri && (
        <p>
          <code>{uri}</code>{' '}
          <small>
            {offer.mimeType && `${offer.mimeType} · `}served by{' '}
            <a href={hrefOf({ view: 'tools', name, as: place.as })}>{name}</a>
          </small>
        </p>
      )}
      <Suggesting value={suggest}>
        <ArgumentsEditor
          tool={formOf(offer)}
          draft={draft}
          onChange={(next) => {
            setDraft(next);
            keep(kept, next);
          }}
          problems={failure?.problems}
          onRun={send}
        >
          <OnceButton type="submit" className="main" aria-disabled={isRunning}>
            {uri ? 'Read' : 'Fill in'}
          </OnceButton>
        </ArgumentsEditor>
      </Suggesting>
      {tried && (
        <section className="card outcome" aria-label={uri ? 'Contents' : 'Messages'} aria-busy={isRunning}>
          <h2>{uri ? 'Contents' : 'Messages'}</h2>
          {failure && <Failure failure={failure} />}
          {inputRequests && (
            <Questions
              key={requestState}
              requests={inputRequests}
              onAnswer={(inputResponses) => send(tried.body, { requestState, inputResponses })}
            />
          )}
          {given?.contents?.map((contents, index) => (
            <Resource key={index} contents={contents} />
          ))}
          {given?.messages?.map(({ role, content }, index) => (
            <div key={index} className="message">
              <span className="badge">{role}</span>
              <Content block={content} />
            </div>
          ))}
        </section>
      )}
    </>
  );
}
