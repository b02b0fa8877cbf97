import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { noteGesture, paced } from "./pace";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test("changes wait for a gesture to end, for a second at most, and a request does not wait", () => {
  const pass = vi.fn();
  const tell = paced(pass);
  const pan = (ms: number) => {
    for (let gone = 0; gone < ms; gone += 50) {
      noteGesture();
      vi.advanceTimersByTime(50);
    }
  };
  tell(["tasks"]);
  expect(pass.mock.calls).toEqual([[["tasks"]]]);

  pan(50);
  tell(["sessions"]);
  pan(900);
  tell(["sessions", "lanes"]);
  expect(pass).toHaveBeenCalledTimes(1);
  pan(100);
  expect(pass).toHaveBeenLastCalledWith(["sessions", "lanes"]);

  tell(["approvals"]);
  expect(pass).toHaveBeenLastCalledWith(["approvals"]);

  tell(["ledger"]);
  expect(pass).toHaveBeenCalledTimes(3);
  vi.advanceTimersByTime(100);
  expect(pass).toHaveBeenLastCalledWith(["ledger"]);
});
