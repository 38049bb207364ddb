import { type ReactNode, useEffect, useState } from 'react';
import type { Loaded } from './api.js';

const MAX_SHOWN_LENGTH = 200_000;
const PAGE = 100;
const NOTE_MS = 2500;

export const number = (value: number): string => value.toLocaleString('en');
export const count = (value: number, noun: string): string => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
export const pretty = (value: unknown): string => JSON.stringify(value, null, 2);

/** The keyboard goes on from what was opened, and not from the list. */
export function takeFocus(heading: HTMLElement | null): void {
  if (!document.activeElement?.matches('input, select')) heading?.focus();
}

/** Stands in for what has not been loaded. */
export function Pending({ of, children = 'Loading…' }: { of: Loaded<unknown>; children?: ReactNode }) {
  return of.error ? (
    <p className="error" role="alert">
      {of.error.message}
    </p>
  ) : (
    <p className="soft pending" role="status">
      {children}
    </p>
  );
}

export function Badge({ children }: { children: string }) {
  return <span className={`badge ${children}`}>{children}</span>;
}

/** Text of any length. Megabytes would take seconds to lay out, so they wait to be asked for. */
export function Code({ label, text }: { label: string; text: string }) {
  const [isWhole, setWhole] = useState(false);
  const isCut = !isWhole && text.length > MAX_SHOWN_LENGTH;
  return (
    <section aria-label={label}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <pre tabIndex={0}>{isCut ? `${text.slice(0, MAX_SHOWN_LENGTH)}…` : text}</pre>
      {isCut && (
        <button type="button" onClick={() => setWhole(true)}>
          Show all {count(text.length, 'character')}
        </button>
      )}
    </section>
  );
}

/** A disclosure whose content is made only while it is open. */
export function Fold({ summary, children }: { summary: ReactNode; children: ReactNode }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children}
    </details>
  );
}

/** A list that shows its first hundred items, and more when asked. */
export function LongList<T extends { name: string }>(props: { label: string; items: T[]; row(item: T): ReactNode }) {
  const [shown, setShown] = useState(PAGE);
  const left = props.items.length - shown;
  return (
    <>
      <ul className="rows" aria-label={props.label}>
        {props.items.slice(0, shown).map((item) => (
          <li key={item.name}>{props.row(item)}</li>
        ))}
      </ul>
      {left > 0 && (
        <button type="button" className="more" onClick={() => setShown(shown * 2)}>
          Show more ({number(left)} left)
        </button>
      )}
    </>
  );
}

export function CopyButton({ text, children }: { text(): string; children: string }) {
  const [note, setNote] = useState('');
  useEffect(() => {
    const timer = note ? setTimeout(() => setNote(''), NOTE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [note]);
  // Browsers give no clipboard to a page that came over plain HTTP from another machine.
  const copy = async () => navigator.clipboard.writeText(text());
  const onClick = () =>
    copy().then(
      () => setNote('Copied'),
      () => setNote('The browser refused'),
    );
  return (
    <span className="copy">
      <button type="button" className="small" onClick={onClick}>
        {children}
      </button>
      <small aria-live="polite">{note}</small>
    </span>
  );
}
