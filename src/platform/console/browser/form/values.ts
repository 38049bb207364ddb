import { type FormSchema, isObject, JSON_FORMAT } from './form-schema.js';

/** What was entered, as arguments. A blank field, list or group is left out. It throws for text that is not JSON. */
export function toArguments(schema: FormSchema, entered: unknown, path = ''): unknown {
  if (entered === undefined || entered === null || entered === '') return undefined;
  const { properties, items } = schema;
  if (properties && isObject(entered)) {
    const given = Object.entries(properties)
      .map(([name, it]) => [name, toArguments(it, entered[name], path ? `${path}.${name}` : name)])
      .filter(([, value]) => value !== undefined);
    return given.length > 0 ? Object.fromEntries(given) : undefined;
  }
  if (items && Array.isArray(entered)) {
    const given = entered
      .map((it, index) => toArguments(items, it, `${path}[${index}]`))
      .filter((it) => it !== undefined);
    return given.length > 0 ? given : undefined;
  }
  if (schema.format !== JSON_FORMAT) return entered;
  try {
    return String(entered).trim() === '' ? undefined : JSON.parse(String(entered));
  } catch {
    throw new Error(`${path} is not JSON. Text needs "quotes" there.`);
  }
}

/** The reverse of `toArguments`. It throws for a value that the fields would lose or change. */
export function toEntered(schema: FormSchema, value: unknown, path = ''): unknown {
  const { type, properties, items } = schema;
  const misfit = (where: string) => new Error(`The form cannot hold ${where || 'these arguments'} as written.`);
  if (schema.format === JSON_FORMAT) return JSON.stringify(value);
  if (properties && isObject(value) && (path === '' || Object.keys(value).length > 0)) {
    const entries = Object.entries(value).map(([name, it]) => {
      const inner = path ? `${path}.${name}` : name;
      if (!Object.hasOwn(properties, name)) throw misfit(inner);
      return [name, toEntered(properties[name] as FormSchema, it, inner)];
    });
    return Object.fromEntries(entries);
  }
  if (items && Array.isArray(value) && value.length > 0)
    return value.map((it, index) => toEntered(items, it, `${path}[${index}]`));
  const isOfType = !properties && typeof value === (type === 'integer' ? 'number' : type);
  if (isOfType && value !== '' && (schema.enum?.includes(value) ?? true)) return value;
  throw misfit(path);
}
