/** For what is most often known at once. On a call's path, each `await` that is spared is about a hundredth of its time. */
export type Eventually<T> = T | Promise<T>;

export function andThen<T, U>(value: Eventually<T>, next: (value: T) => Eventually<U>): Eventually<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}
