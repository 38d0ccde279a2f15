import { useSearchParams } from 'react-router';

export type Filters<Name extends string> = Partial<Record<Name, string>>;

/** Filters that live in the address. A change keeps the others, drops empty ones, and goes back to the first page. */
export function useFilters<Name extends string>(
  names: readonly Name[],
): [Filters<Name>, (changes: Filters<Name>) => void] {
  const [params, setParams] = useSearchParams();
  const filters = Object.fromEntries([...params].filter(([name, value]) => value && names.includes(name as Name)));
  function change(changes: Filters<Name>): void {
    const next = new URLSearchParams(params);
    next.delete('cursor');
    for (const [name, value] of Object.entries<string | undefined>(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setParams(next);
  }
  return [filters as Filters<Name>, change];
}

/** The page of a PagedTable, to give the API as `cursor`. */
export const useCursor = (): string | undefined => useFilters(['cursor'])[0].cursor;
