type AsJson<Value> = Value extends Date ? string : Value;

/**
 * The columns of a row that a view's schema names, with instants as text. No other column can get out this way, but
 * one that is named is copied whoever asks: the view's builder must override any that only some may see.
 */
export function viewFields<Shape extends object, Row extends object>(
  { shape }: { shape: Shape },
  row: Row,
): { [Name in keyof Shape & keyof Row]: AsJson<Row[Name]> } {
  const fields: Record<string, unknown> = {};
  for (const name of Object.keys(shape)) {
    const value = row[name as keyof Row];
    if (value !== undefined) fields[name] = value instanceof Date ? value.toISOString() : value;
  }
  return fields as never;
}
