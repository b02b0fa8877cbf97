// @vitest-environment jsdom
import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { cleanup, fireEvent, render, screen, waitFor } from "@testing-library/react";
import { afterEach, expect, test, vi } from "vitest";
import { type Approval, commands } from "../../bindings";
import { Asking } from "./Asking";

vi.mock("../../bindings", () => {
  const ok = (): unknown => vi.fn(async () => ({ status: "ok", data: [] }));
  return { commands: { answerPrompt: ok(), decide: ok(), sessions: ok(), headlines: ok() } };
});

afterEach(() => {
  cleanup();
  localStorage.clear();
  vi.clearAllMocks();
});

const options = (...labels: string[]): unknown[] => labels.map((label) => ({ label, description: "Why" }));
const QUESTIONS = [
  { text: "How often?", options: options("Twice", "Forever"), is_multiple: false },
  { text: "On which?", options: options("502", "503"), is_multiple: true },
];

function show(change: object): void {
  const asked = { id: "a", digest: "d", kind: "prompt", state: "WAITING", waiter: { pid: 1 }, ...change };
  render(
    <QueryClientProvider client={new QueryClient()}>
      <Asking approval={asked as Approval} />
    </QueryClientProvider>,
  );
}

const click = (role: string, name: string): boolean => fireEvent.click(screen.getByRole(role, { name }));
const type = (value: string): boolean =>
  fireEvent.change(screen.getAllByRole("textbox")[0] as HTMLElement, { target: { value } });

test("every question needs an answer, and the choices survive a restart", async () => {
  show({ act: "question", questions: QUESTIONS });
  click("radio", "Twice");
  expect(screen.getByRole("button", { name: "Answer" }).title).toBe("Answer every question first");
  click("checkbox", "503");
  click("checkbox", "502");
  cleanup();
  show({ act: "question", questions: QUESTIONS });
  click("button", "Answer");
  await waitFor(() => expect(commands.answerPrompt).toHaveBeenCalledWith("a", "d", ["Twice", "502, 503"]));
});

test("the owner's own words take the place of an option", async () => {
  show({ act: "question", questions: QUESTIONS.slice(0, 1) });
  click("radio", "Twice");
  type("Five times");
  click("button", "Answer");
  await waitFor(() => expect(commands.answerPrompt).toHaveBeenCalledWith("a", "d", ["Five times"]));
});

test("a plan is sent back with words", async () => {
  show({ act: "plan", detail: "1. Retry" });
  type("Test it first");
  click("button", "Keep planning");
  await waitFor(() =>
    expect(commands.decide).toHaveBeenCalledWith("a", "d", { approve: false, words: "Test it first" }),
  );
});

test("a question that no hook waits on is shown in full, and says that it can't be answered", () => {
  show({ act: "question", questions: QUESTIONS, waiter: null });
  expect(document.body.textContent).toMatch(/How often.*Forever.*On which.*503.*can’t be answered from here/);
  expect(screen.queryByRole("button", { name: "Answer" })).toBeNull();
});
