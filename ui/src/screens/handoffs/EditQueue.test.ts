import { expect, test, vi } from "vitest";
import { EditQueue } from "./EditQueue";

test("what is typed during a save is sent after it, and a flush waits for that too", async () => {
  const queue = new EditQueue<string>();
  const sent: string[] = [];
  const type = (text: string): void =>
    queue.add("goal", async () => {
      sent.push(text);
      return text;
    });
  type("a");
  const flushed = queue.flush();
  type("ab");
  type("abc");
  expect(await Promise.all([flushed, queue.flush()])).toEqual(["abc", "abc"]);
  expect(sent).toEqual(["a", "abc"]);
  expect(await queue.flush()).toBeUndefined();
});

test("an edit that fails is reported, and sent again by the next flush", async () => {
  const queue = new EditQueue<string>();
  queue.add("goal", vi.fn().mockRejectedValueOnce(new Error("Busy")).mockResolvedValue("saved"));
  await expect(queue.flush()).rejects.toThrow("Busy");
  expect(await queue.flush()).toBe("saved");
});

test("an edit that is refused holds up no other, and goes through once one has made room", async () => {
  const queue = new EditQueue<string>();
  let hasRoom = false;
  queue.add("goal", async () => (hasRoom ? "words" : Promise.reject(new Error("Too long"))));
  await expect(queue.flush()).rejects.toThrow("Too long");
  queue.add("tick", async () => {
    hasRoom = true;
    return "tick";
  });
  expect(await queue.flush()).toBe("words");
});
