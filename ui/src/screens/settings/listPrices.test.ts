import { expect, test } from "vitest";
import { listPrices } from "./listPrices";

test("the prices shown are those of the day, for each size of prompt", () => {
  const on = (day: string) => listPrices(new Date(day));
  expect(on("2026-12-31")).toContainEqual(["gemini-3.8-flash", "$0.75 ($0.075 cached)", "$3.75"]);
  expect(on("2027-01-01")).toContainEqual(["gemini-3.8-flash", "$1.5 ($0.15 cached)", "$7.5"]);
  expect(on("2026-12-31")).toContainEqual(["gpt-6.3-astra, over 272k", "$16 ($0.8 cached)", "$60"]);
});
