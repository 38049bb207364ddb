import type { ToolDetail } from '../shapes.js';
import { useApi } from './api.js';
import { JsonTree } from './json-tree.js';
import { Markdown } from './markdown.js';
import { Badge, Fold, Pending, takeFocus } from './parts.js';
import { hrefOf, type Place } from './place.js';
import { Runner } from './runner.js';
import { ToolFacts } from './tool-facts.js';

interface Props {
  place: Place;
  /** Why the chosen viewer does not see the tool. */
  hidden?: string;
}

export function ToolPage({ place, hidden }: Props) {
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
      <Markdown text={tool.description} />
      <ToolFacts tool={tool} place={place} />
      {tool.deprecated && <p className="warning">Deprecated: {tool.deprecated}</p>}
      {hidden && <p className="warning">Hidden in this view. {hidden}</p>}
      {tool.refusal ? <p className="warning">You cannot run this here. {tool.refusal}</p> : <Runner tool={tool} />}
      <div className="card schemas">
        <Fold summary="Input schema">
          <JsonTree label="Input schema" value={tool.input} />
        </Fold>
        {typeof tool.confirm === 'object' && (
          <Fold summary="Arguments that need confirming">
            <JsonTree label="Arguments that need confirming" value={tool.confirm.when} />
          </Fold>
        )}
        {tool.output && (
          <Fold summary="Output schema">
            <JsonTree label="Output schema" value={tool.output} />
          </Fold>
        )}
      </div>
    </>
  );
}
