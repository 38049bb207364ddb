import type { ButtonHTMLAttributes } from 'react';

/** A button that a double click, or a key that is held down, presses once. */
export function OnceButton({ onClick, ...props }: ButtonHTMLAttributes<HTMLButtonElement>) {
  return (
    <button
      {...props}
      onKeyDown={(event) => event.repeat && event.key === 'Enter' && event.preventDefault()}
      onClick={(event) => (event.detail > 1 ? event.preventDefault() : onClick?.(event))}
    />
  );
}
