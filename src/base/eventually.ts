/** For what is most often known at once. A quick call has many such steps, and awaiting each would slow it. */
export type Eventually<T> = T | Promise<T>;

export function andThen<T, U>(value: Eventually<T>, next: (value: T) => Eventually<U>): Eventually<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}
