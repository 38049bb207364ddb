import type { ToolDetail } from '../shapes.js';
import { useApi } from './api.js';
import { Badge, Code, Fold, Pending, pretty } from './parts.js';
import { hrefOf, type Place } from './place.js';
import { Runner } from './runner.js';

interface Props {
  place: Place;
  /** Why the chosen viewer does not see the tool. */
  hidden?: string;
  formToken: string;
}

/** The keyboard goes on from the tool that was opened, and not from the list. */
function takeFocus(heading: HTMLElement | null): void {
  if (!document.activeElement?.matches('input, select')) heading?.focus();
}

export function ToolPage({ place, hidden, formToken }: Props) {
  const loaded = useApi<ToolDetail>(`tools/${place.name}`);
  const tool = loaded.data;
  const back = (
    <a className="back" href={hrefOf({ ...place, name: '' })}>
      ← All tools
    </a>
  );
  if (!tool)
    return (
      <>
        {back}
        <Pending of={loaded} />
      </>
    );
  const scopes = Array.isArray(tool.scopes) ? tool.scopes.join(' and ') : tool.scopes.anyOf.join(' or ');
  return (
    <>
      {back}
      <div className="title">
        <h1 tabIndex={-1} ref={takeFocus}>
          {tool.title ?? tool.name}
        </h1>
        <Badge>{tool.class}</Badge>
        {tool.confirm && <Badge>confirm</Badge>}
        {tool.destructive && <Badge>destructive</Badge>}
      </div>
      <p className="description">{tool.description}</p>
      <dl className="facts">
        <div>
          <dt>Name</dt>
          <dd>
            <code>{tool.name}</code>
          </dd>
        </div>
        <div>
          <dt>Scopes</dt>
          <dd>{scopes ? <code>{scopes}</code> : 'none'}</dd>
        </div>
        {tool.toolsets.length > 0 && (
          <div>
            <dt>Toolsets</dt>
            <dd>{tool.toolsets.join(', ')}</dd>
          </div>
        )}
      </dl>
      {tool.deprecated && <p className="warning">Deprecated: {tool.deprecated}</p>}
      {hidden && <p className="warning">Hidden in this view. {hidden}</p>}
      {tool.refusal ? (
        <p className="warning">You cannot run this here. {tool.refusal}</p>
      ) : (
        <Runner tool={tool} formToken={formToken} />
      )}
      <div className="card schemas">
        <Fold summary="Input schema">
          <Code label="Input schema" text={pretty(tool.input)} />
        </Fold>
        {tool.output && (
          <Fold summary="Output schema">
            <Code label="Output schema" text={pretty(tool.output)} />
          </Fold>
        )}
      </div>
    </>
  );
}
