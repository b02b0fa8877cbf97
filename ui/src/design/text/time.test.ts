import { expect, test } from "vitest";
import { ago, countdown, dayName } from "./time";

const NOW = new Date(2026, 2, 1, 0, 30).getTime();
const after = (seconds: number): string => new Date(NOW + seconds * 1000).toISOString();

test("a countdown stops at zero", () => {
  expect([247, 9, -5].map((seconds) => countdown(after(seconds), NOW))).toEqual(["4:07", "0:09", "0:00"]);
});

test("a moment newer than the window's clock is just now", () => {
  expect([20, -59, -60, -7200].map((seconds) => ago(after(seconds), NOW))).toEqual([
    "just now",
    "just now",
    "1 min ago",
    "2 h ago",
  ]);
});

test("days follow the calendar, not the last 24 hours", () => {
  expect([-60, -3600].map((seconds) => dayName(after(seconds), NOW))).toEqual(["Today", "Yesterday"]);
});
