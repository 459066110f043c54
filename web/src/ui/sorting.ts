export interface Sortable<Row> {
  /** It also tells the columns apart. */
  title: string;
  /** With this the column can be sorted. */
  sortBy?: (row: Row) => string | number | null | undefined;
}

/** The direction of each sorted column, by its title. A later column breaks the ties of those before it. */
export type Sorting = ReadonlyMap<string, "ascending" | "descending">;

const collator = new Intl.Collator("en", { numeric: true });

function compare(a: string | number, b: string | number): number {
  return typeof a === "number" && typeof b === "number" ? a - b : collator.compare(String(a), String(b));
}

/** Takes a column from unsorted to ascending, to descending, and back. */
export function toggled(sorting: Sorting, title: string, keepOthers: boolean): Sorting {
  const next = new Map(keepOthers ? sorting : []);
  const order = sorting.get(title);
  if (order === "descending") next.delete(title);
  else next.set(title, order ? "descending" : "ascending");
  return next;
}

/** Rows that tie keep their order, in either direction. */
export function sortRows<Row>(rows: Row[], columns: Sortable<Row>[], sorting: Sorting): Row[] {
  return [...sorting].reduceRight((sorted, [title, order]) => {
    const sortBy = columns.find((column) => column.title === title)?.sortBy;
    const sign = order === "ascending" ? 1 : -1;
    return sortBy ? sorted.toSorted((a, b) => sign * compare(sortBy(a) ?? "", sortBy(b) ?? "")) : sorted;
  }, rows);
}
