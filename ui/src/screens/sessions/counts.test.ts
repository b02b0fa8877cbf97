import { expect, test } from "vitest";
import type { Gate, Health, Status } from "../../bindings";
import { statusLabel } from "../../entities/session/status";
import { type TitledSession, withOutages } from "../../estate/sessions";
import { counts, nextOf } from "./counts";

const RED: Gate = { state: "RED", checks: [], at: "2026-03-01T12:00:00Z", runner: null };
const session = (status: Status, health: Health, gate: Gate | null = null) => ({
  status,
  health,
  gate,
  fence: null,
});

test("trouble is counted ahead of ordinary work", () => {
  const sessions = [
    session("ACTIVE", "WARNING"),
    session("ACTIVE", "WARNING"),
    session("IDLE", "ROTATE_REQUIRED", RED),
  ];
  expect(counts(sessions).map(({ text }) => text)).toEqual([
    "1 ended red",
    "1 past its limit",
    "2 near their limits",
    "2 working",
    "1 idle",
  ]);
});

test("a session whose work has passed to a successor raises no alarm", () => {
  const fence = { kind: "ARCHIVED", handoff: "its handoff" } as const;
  const archived = { ...session("IDLE", "ROTATE_REQUIRED", RED), fence };
  expect(counts([archived]).map(({ text }) => text)).toEqual(["1 idle"]);
});

test("a closed session raises no alarm", () => {
  expect(counts([session("CLOSED", "WARNING", RED), session("CLOSED", "ROTATE_REQUIRED")])).toEqual([]);
});

test("a session that a usage limit has stopped is not counted as idle", () => {
  const quota = { limits: { state: "UNKNOWN" }, stop: { at: RED.at, resets_at: null } } as const;
  const sessions = [{ ...session("IDLE", "HEALTHY"), quota }, session("IDLE", "HEALTHY")];
  expect(counts(sessions).map(({ text }) => text)).toEqual(["1 stopped by a usage limit", "1 idle"]);
});

test("a finished session counts as unread, and not as idle, until it is read or works again", () => {
  const unread = (status: Status) => ({ ...session(status, "HEALTHY"), is_unread: true });
  const sessions = [unread("IDLE"), unread("CLOSED"), unread("ACTIVE"), session("IDLE", "HEALTHY")];
  expect(counts(sessions).map(({ text }) => text)).toEqual(["2 unread", "1 working", "1 idle"]);
});

test("stepping goes on from a session that has just been read, and then round again", () => {
  const all = [..."abcd"].map((id) => ({ id }));
  const unread = all.filter(({ id }) => id === "a" || id === "d");
  expect([null, "b", "d"].map((selected) => nextOf(all, unread, selected)?.id)).toEqual(["a", "d", "a"]);
});

test("a session whose host is out of reach is counted as that, and as nothing else", () => {
  const was = (id: string, status: Status): TitledSession =>
    ({ id, status, health: "WARNING", gate: { state: "RED" }, is_unread: true }) as TitledSession;
  const sessions = [
    was("a@box", "ACTIVE"),
    was("b@box", "BLOCKED"),
    was("c@box", "IDLE"),
    was("d@box", "CLOSED"),
  ];
  const shown = withOutages(sessions, [{ host: "box", since: "2026-03-01T12:00:00Z" }]);
  expect(counts(shown).map(({ text }) => text)).toEqual(["3 not reachable"]);
  expect(shown.map(statusLabel)).toEqual(Array(4).fill(expect.stringMatching(/^Not reachable since /)));
  expect(withOutages(sessions, [{ host: "other", since: "2026-03-01T12:00:00Z" }])).toEqual(sessions);
});
