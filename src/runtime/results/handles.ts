const WORDS =
  /(^| )(cursor|token|next|prev|previous|page|marker|continuation|after|before|bookmark|more|total|offset|signature|etag|id|key)( |$)/;

/** Whether a field's name says that a later call may need its value, as it does a cursor. */
export function isHandleName(name: string): boolean {
  return (
    name.length <= 64 && WORDS.test(name.replace(/[\W_]+|(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase()) && !/\d/.test(name)
  );
}
