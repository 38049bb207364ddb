/** A media type without its parameters, in lower case. */
export function essenceOf(type: string): string {
  return /^[^;\s]*/.exec(type.trim())?.[0].toLowerCase() ?? '';
}

export function isJsonType(type: string): boolean {
  return /[/+-]json(-[\d.]+)?$/.test(essenceOf(type)) && !sequenceOf(type);
}

export function isTextType(type: string): boolean {
  return /^text\/|[/+](json|xml|yaml)$/.test(essenceOf(type));
}

/** How a sequential media type parts its items: by lines, by record separators (RFC 7464), or as server-sent events. */
export type Sequence = 'lines' | 'records' | 'events';

export function sequenceOf(type: string): Sequence | undefined {
  const essence = essenceOf(type);
  if (essence === 'text/event-stream') return 'events';
  if (/[/+]json-seq$/.test(essence)) return 'records';
  return /[/+](x-)?(nd-?json|jsonl|json-?lines)$/.test(essence) ? 'lines' : undefined;
}

/** Whether `text` is one whole media type, fit for a header. */
export function isMediaType(text: string): boolean {
  return /^[\w.+-]+\/[\w.+-]+( *;[ -~]*)?$/.test(text);
}
