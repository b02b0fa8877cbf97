// @vitest-environment jsdom
import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { cleanup, fireEvent, render, screen, waitFor, within } from "@testing-library/react";
import { afterEach, expect, test, vi } from "vitest";
import { type AuditCheck, type AuditVerdict, commands, type TaskDetail } from "../../../bindings";
import { type Navigation, NavigationContext } from "../../../navigation/place";
import { TaskPage } from "./TaskPage";

vi.mock("../../../bindings", () => {
  const reply = (data: unknown): unknown => vi.fn(async () => ({ status: "ok", data }));
  const diff =
    "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,1 @@\n import cart\n-def test_total(): pass\n";
  return {
    commands: {
      task: reply(null),
      sessions: reply([]),
      taskChanges: reply({ files: 1, added: 0, removed: 1, diff }),
      acceptTask: reply(null),
      correctTask: reply(null),
      sendTaskAgain: reply(null),
    },
  };
});

afterEach(() => {
  cleanup();
  localStorage.clear();
  vi.clearAllMocks();
});

const PASSED = {
  name: "scope",
  status: "PASS",
  calls_for: "ELIGIBLE",
  found: "In scope",
  evidence: "",
  spots: [],
};
const DELETED = {
  ...PASSED,
  name: "tests",
  status: "FAIL",
  calls_for: "OWNER_DECISION_REQUIRED",
  found: "A test was deleted",
  spots: [{ path: "a.py", line: 2, what: "deleted" }],
};

async function show(verdict: AuditVerdict, checks: object[], is_stale = false): Promise<void> {
  const at = "2026-03-01T12:00:00Z";
  const audit = { verdict, headline: "", checks: checks as AuditCheck[], commit: "abcdef012", at };
  const attempts = [{ number: 1, ended_at: at, audit, report: { by: "s", summary: "<b>Done</b>" } }];
  const shared = { id: "T-1", project: "p", state: "AUDITED" };
  const task = { ...shared, attempts, runner: null, spec: { review: false } };
  const data = {
    ...shared,
    title: "Totals",
    attempts: 1,
    task,
    verdict,
    is_stale,
    next: { action: "decide" },
  };
  vi.mocked(commands.task).mockResolvedValue({ status: "ok", data: data as TaskDetail });
  render(
    <QueryClientProvider client={new QueryClient()}>
      <NavigationContext value={{} as Navigation}>
        <TaskPage project="p" id="T-1" />
      </NavigationContext>
    </QueryClientProvider>,
  );
  await screen.findByRole("region", { name: "Verdict" });
}

const button = (name: string): HTMLElement => screen.getByRole("button", { name });

test("a stale audit can't be accepted, and the button says why", async () => {
  await show("ELIGIBLE", [PASSED], true);
  expect(screen.queryByText("The report holds up")).toBeNull();
  expect(button("Accept").getAttribute("aria-disabled")).toBe("true");
  expect(button("Accept").title).toMatch(/has changed since the audit/);
});

test("a fault comes first and open, and the worker's words stay text", async () => {
  await show("OWNER_DECISION_REQUIRED", [PASSED, DELETED]);
  const [first] = within(screen.getByRole("list", { name: "The audit’s checks" })).getAllByRole("button");
  expect(first?.textContent).toContain("A test was deleted");
  expect(first?.getAttribute("aria-expanded")).toBe("true");
  expect(screen.getByText("<b>Done</b>").tagName).toBe("Q");
});

test("accepting against the audit takes a reason", async () => {
  await show("OWNER_DECISION_REQUIRED", [DELETED]);
  fireEvent.click(button("Accept"));
  expect(button("Accept with waiver").getAttribute("aria-disabled")).toBe("true");
  fireEvent.change(screen.getByLabelText(/^Why you accept/), { target: { value: "It was obsolete" } });
  fireEvent.click(button("Accept with waiver"));
  await waitFor(() =>
    expect(vi.mocked(commands.acceptTask).mock.calls).toEqual([["p", "T-1", "It was obsolete"]]),
  );
});

test("a comment on a line outlives the page and a refusal, and goes into the correction", async () => {
  await show("OWNER_DECISION_REQUIRED", [DELETED]);
  fireEvent.click(await screen.findByLabelText("Comment on old line 2", {}, { timeout: 20_000 }));
  fireEvent.change(screen.getByLabelText("Comment on a.py, line 2"), { target: { value: "Put it back" } });
  fireEvent.click(screen.getByLabelText("Comment on new line 1"));
  cleanup();

  await show("OWNER_DECISION_REQUIRED", [DELETED]);
  const error = { code: "INVALID", message: "It is too long.", hint: "" } as never;
  vi.mocked(commands.correctTask).mockResolvedValueOnce({ status: "error", error });
  fireEvent.click(button("Request correction"));
  fireEvent.click(button("Send correction"));
  await screen.findByText("It is too long.");
  expect(commands.sendTaskAgain).not.toHaveBeenCalled();

  fireEvent.click(button("Send correction"));
  await waitFor(() => expect(commands.sendTaskAgain).toHaveBeenCalledOnce());
  const comments = [{ path: "a.py", line: 2, is_removed: true, text: "Put it back" }];
  expect(commands.correctTask).toHaveBeenLastCalledWith("p", "T-1", { note: "", comments });
  expect(localStorage.length).toBe(0);
}, 30_000);
