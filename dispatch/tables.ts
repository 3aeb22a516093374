/** The table with each of its values changed. */
export function mapValues<Name extends string, From, To>(
  table: Record<Name, From>,
  map: (value: From, name: Name) => To,
): Record<Name, To> {
  return Object.fromEntries(
    Object.entries<From>(table).map(([name, value]) => [name, map(value, name as Name)]),
  ) as Record<
    Name,
    To
  >;
}
