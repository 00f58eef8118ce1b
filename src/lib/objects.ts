export function pick<Fields, Key extends keyof Fields>(fields: Fields, keys: readonly Key[]): Pick<Fields, Key> {
  return Object.fromEntries(keys.map((key) => [key, fields[key]])) as Pick<Fields, Key>;
}

export function omitUndefined<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<Fields>;
}

/** The fields of `after` that differ from `before`, as JSON. */
export function changedFields<Fields extends object>(before: Partial<Fields>, after: Fields): Partial<Fields> {
  const changed = Object.entries(after).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key as keyof Fields]),
  );
  return Object.fromEntries(changed) as Partial<Fields>;
}
