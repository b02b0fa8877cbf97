import { expect, test } from "vitest";
import { isPressed, KEYS } from "./keys";

const PLAIN = { code: "", ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };
const { quit, sheet } = KEYS.anywhere;

test("a chord needs exactly its own modifiers, though a sign may need Shift", () => {
  expect(isPressed({ ...PLAIN, key: "q", ctrlKey: true }, quit)).toBe(true);
  expect(isPressed({ ...PLAIN, key: "Q", metaKey: true }, quit)).toBe(true);
  expect(isPressed({ ...PLAIN, key: "q" }, quit)).toBe(false);
  expect(isPressed({ ...PLAIN, key: "Q", ctrlKey: true, shiftKey: true }, quit)).toBe(false);
  expect(isPressed({ ...PLAIN, key: "q", ctrlKey: true, altKey: true }, quit)).toBe(false);
  expect(isPressed({ ...PLAIN, key: "/", ctrlKey: true, shiftKey: true }, sheet)).toBe(true);
});

test("a layout with no Latin letters has the same shortcuts, and a Latin one keeps its own", () => {
  expect(isPressed({ ...PLAIN, key: "й", code: "KeyQ", ctrlKey: true }, quit)).toBe(true);
  expect(isPressed({ ...PLAIN, key: "a", code: "KeyQ", ctrlKey: true }, quit)).toBe(false);
});
