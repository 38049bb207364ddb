import type { Block, ResourceContents } from '../shapes.js';
import { Code, count } from './parts.js';
import { hrefOf } from './place.js';

const bytesIn = (base64: string) => Math.floor((base64.replace(/=+$/, '').length * 3) / 4);

/** One of MCP's content blocks. Text stays text, and nothing is loaded from an address that it names. */
export function Content({ block }: { block: Block }) {
  if (block.type === 'text') return <Code label="Text" text={block.text} />;
  if (block.type === 'resource') return <Resource contents={block.resource} />;
  if (block.type !== 'resource_link') return <Bytes name={block.type} mimeType={block.mimeType} data={block.data} />;
  const { uri, mimeType, size } = block;
  return (
    <p>
      Link to{' '}
      <a href={hrefOf({ view: 'resources', uri })}>
        <code>{uri}</code>
      </a>{' '}
      <small>{[mimeType, size !== undefined && count(size, 'byte')].filter(Boolean).join(' · ')}</small>
    </p>
  );
}

export function Resource({ contents }: { contents: ResourceContents }) {
  const { uri, mimeType = '' } = contents;
  return (
    <>
      <p>
        <code>{uri}</code> <small>{mimeType}</small>
      </p>
      {'text' in contents ? (
        <Code label={uri} text={contents.text} />
      ) : (
        <Bytes name={uri.split('/').at(-1) ?? uri} mimeType={mimeType} data={contents.blob} />
      )}
    </>
  );
}

function Bytes({ name, mimeType, data }: { name: string; mimeType: string; data: string }) {
  const source = `data:${mimeType};base64,${data}`;
  return (
    <p className="bytes">
      {mimeType.startsWith('image/') && <img src={source} alt={name} />}
      {/* biome-ignore lint/a11y/useMediaCaption: MCP's audio comes with none */}
      {mimeType.startsWith('audio/') && <audio src={source} controls aria-label={name} />}
      {/* Without its own type, a browser saves it and never opens it as a page. */}
      <a href={`data:application/octet-stream;base64,${data}`} download={name}>
        Save {count(bytesIn(data), 'byte')}
      </a>
    </p>
  );
}
