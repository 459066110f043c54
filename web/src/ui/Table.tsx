import { ArrowDown, ArrowUp } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { Button } from "./Button";
import { type Sortable, type Sorting, sortRows, toggled } from "./sorting";
import styles from "./table.module.css";

export interface Column<Row> extends Sortable<Row> {
  cell: (row: Row) => ReactNode;
  /** A narrow column at the end, such as that of buttons, whose title is not shown. */
  trailing?: boolean;
}

interface TableProps<Row> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  rowKey: (row: Row) => string;
}

const pageSize = 200;

/** A table that can be sorted, and that shows more rows on request. On a phone each row becomes a card. */
export function Table<Row extends object>({ label, rows, columns, rowKey }: TableProps<Row>) {
  const [limit, setLimit] = useState(pageSize);
  const [sorting, setSorting] = useState<Sorting>(new Map());
  const sorted = useMemo(() => sortRows(rows, columns, sorting), [rows, columns, sorting]);
  return (
    <div className={styles.frame}>
      <table aria-label={label} className={styles.table}>
        <thead>
          <tr>
            {columns.map(({ title, sortBy, trailing }) => {
              const order = sorting.get(title);
              return (
                <th key={title} scope="col" aria-sort={order}>
                  {sortBy ? (
                    <button
                      type="button"
                      onClick={({ shiftKey }) => {
                        setSorting(toggled(sorting, title, shiftKey));
                      }}
                    >
                      {title}
                      {order && (order === "ascending" ? <ArrowUp size={13} /> : <ArrowDown size={13} />)}
                    </button>
                  ) : (
                    <span className={trailing ? "visually-hidden" : undefined}>{title}</span>
                  )}
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {sorted.slice(0, limit).map((row) => (
            <tr key={rowKey(row)}>
              {columns.map(({ title, cell, trailing }) => (
                <td key={title} data-title={title} data-trailing={trailing}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {sorted.length > limit && (
        <div className={styles.more}>
          <span className="muted">
            {limit.toLocaleString("en")} of {sorted.length.toLocaleString("en")}
          </span>
          <Button
            onClick={() => {
              setLimit(limit * 3);
            }}
          >
            Show more
          </Button>
        </div>
      )}
    </div>
  );
}
