import { expect, test } from "@playwright/test";
import { type Sortable, type Sorting, sortRows, toggled } from "./sorting";

const rows = [{ name: "b10", size: 1 }, { name: "c" }, { name: "b9", size: 1 }, { name: "a", size: 2 }];
const columns: Sortable<(typeof rows)[number]>[] = [
  { title: "Name", sortBy: ({ name }) => name },
  { title: "Size", sortBy: ({ size }) => size },
];

/** A plus before a title stands for the shift key. */
function after(...clicks: string[]): string {
  const sorting = clicks.reduce<Sorting>((before, click) => toggled(before, click.replace("+", ""), click.startsWith("+")), new Map());
  return sortRows(rows, columns, sorting)
    .map(({ name }) => name)
    .join(" ");
}

test("clicks sort up, then down, then not at all, and ties keep their order", () => {
  expect(after("Name")).toBe("a b9 b10 c");
  expect(after("Name", "Name")).toBe("c b10 b9 a");
  expect(after("Name", "Name", "Name")).toBe("b10 c b9 a");
  expect(after("Name", "Size")).toBe("c b10 b9 a");
  expect(after("Size", "Size")).toBe("a b10 b9 c");
  expect(after("Gone")).toBe("b10 c b9 a");
});

test("with the shift key a further column breaks ties", () => {
  expect(after("Size", "+Name")).toBe("c b9 b10 a");
  expect(after("Size", "+Name", "+Size")).toBe("a b9 b10 c");
  expect(after("Size", "+Name", "+Size", "+Size")).toBe("a b9 b10 c");
  expect(after("Size", "+Name", "Size")).toBe("a b10 b9 c");
});
