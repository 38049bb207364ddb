import { type KeyboardEvent, memo, useMemo, useState } from 'react';
import { count, number } from './parts.js';

/** About as many lines as are drawn unasked, whatever the size of the value. */
const LINES = 1500;
const PAGE = 100;
const SHORT_STRING = 1000;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

const isBranch = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** The tree is one stop for Tab, and the arrows go from button to button in it. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const buttons = [...event.currentTarget.querySelectorAll('button')];
  const step = STEPS[event.key];
  const next = step && buttons[buttons.indexOf(event.target as HTMLButtonElement) + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

/** JSON in colour, whose objects and arrays fold. */
export const JsonTree = memo(({ label, value }: { label: string; value: unknown }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
  <section className="tree" aria-label={label} tabIndex={0} onKeyDown={moveFocus}>
    <Member value={value} lines={LINES} isLast />
  </section>
));

interface MemberProps {
  /** Its key, or its position in an array. */
  name?: string | number;
  value: unknown;
  /** Its share of `LINES`. */
  lines: number;
  isLast: boolean;
}

function Member({ name, value, lines, isLast }: MemberProps) {
  return (
    <div>
      {typeof name === 'string' && (
        <>
          <span className="key">{JSON.stringify(name)}</span>:{' '}
        </>
      )}
      {isBranch(value) ? (
        <Branch name={name} value={value} lines={lines} />
      ) : typeof value === 'string' ? (
        <Text value={value} />
      ) : (
        <span className={typeof value === 'number' ? 'number' : 'literal'}>{JSON.stringify(value)}</span>
      )}
      {!isLast && ','}
    </div>
  );
}

function Branch({ name, value, lines }: Pick<MemberProps, 'name' | 'lines'> & { value: Record<string, unknown> }) {
  const keys = useMemo(() => (Array.isArray(value) ? [...value.keys()] : Object.keys(value)), [value]);
  const [isOpen, setOpen] = useState(Math.min(keys.length, PAGE) <= lines);
  const [shown, setShown] = useState(PAGE);
  const [start, end, noun] = Array.isArray(value) ? ['[', ']', 'item'] : ['{', '}', 'key'];
  if (keys.length === 0) return start + end;

  const first = keys.slice(0, PAGE);
  // One that was opened by hand has no share left, and its members stay folded.
  const share = (lines - first.length) / (first.filter((key) => isBranch(value[key])).length || 1);
  const toggle = () => setOpen(!isOpen);
  return (
    <>
      <button
        type="button"
        className="fold"
        tabIndex={-1}
        aria-label={String(name ?? 'All')}
        aria-expanded={isOpen}
        onClick={toggle}
      />
      {start}
      {isOpen ? (
        <div className="members">
          {keys.slice(0, shown).map((key, index) => (
            <Member key={key} name={key} value={value[key]} lines={share} isLast={index === keys.length - 1} />
          ))}
          {shown < keys.length && (
            <More left={`${number(keys.length - shown)} left`} onClick={() => setShown(shown * 2)} />
          )}
        </div>
      ) : (
        <span className="soft"> {count(keys.length, noun)} </span>
      )}
      {end}
    </>
  );
}

function Text({ value }: { value: string }) {
  const [shown, setShown] = useState(SHORT_STRING);
  const left = value.length - shown;
  const quoted = JSON.stringify(value.slice(0, shown));
  return (
    <>
      <span className="string">{left > 0 ? `${quoted.slice(0, -1)}… ` : quoted}</span>
      {left > 0 && <More left={`${count(left, 'character')} left`} onClick={() => setShown(shown * 10)} />}
    </>
  );
}

function More({ left, onClick }: { left: string; onClick(): void }) {
  return (
    <button type="button" className="link" tabIndex={-1} onClick={onClick}>
      Show more ({left})
    </button>
  );
}
