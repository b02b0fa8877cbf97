import { expect, test } from "vitest";
import { shortCount, tokensSpent } from "./tokens";

test("counts are cut to three figures, and round up into the next unit", () => {
  expect([0, 950, 12_345, 999_999].map(shortCount)).toEqual(["0", "950", "12.3k", "1M"]);
});

test("spend that was not seen never reads as zero", () => {
  expect(tokensSpent({ state: "UNKNOWN" })).toBe("tokens unknown");
  expect(tokensSpent({ state: "UNSUPPORTED" })).toBe("tokens unknown");
  expect(tokensSpent({ state: "KNOWN", value: 0 })).toBe("0 tokens");
});
