// @vitest-environment jsdom
import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { cleanup, fireEvent, render, screen, waitFor } from "@testing-library/react";
import type { ReactElement, ReactNode } from "react";
import { afterEach, expect, test, vi } from "vitest";
import { type Approval, commands } from "../../bindings";
import { type Navigation, NavigationContext } from "../../navigation/place";
import { Cards } from "./Cards";

vi.mock("../../bindings", () => ({
  commands: { decide: vi.fn(async () => ({ status: "ok", data: null })) },
}));

afterEach(() => {
  cleanup();
  localStorage.clear();
  vi.clearAllMocks();
});

function request(id: string, change: Partial<Approval> = {}): Approval {
  const shown: Partial<Approval> = {
    id,
    kind: "command",
    session: `session ${id}`,
    state: "UNANSWERED",
    asker: `shop | ${id}`,
    act: "force push",
    detail: "git push --force",
    folder: "/code/shop",
    reason: "It rewrites the remote's history.",
    digest: `digest of ${id}`,
    asked_at: "2026-03-01T12:00:00Z",
  };
  return { ...shown, ...change } as Approval;
}

function show(...open: Approval[]): ReturnType<typeof render> {
  const client = new QueryClient();
  const wrapper = ({ children }: { children: ReactNode }): ReactElement => (
    <QueryClientProvider client={client}>
      <NavigationContext value={{} as Navigation}>{children}</NavigationContext>
    </QueryClientProvider>
  );
  return render(<Cards inbox={{ open, history: [] }} />, { wrapper });
}

test("a card takes no focus and has no default button", () => {
  const { container } = show(request("a"));
  expect(document.activeElement).toBe(document.body);
  expect(container.querySelector("form, [type=submit]")).toBeNull();
});

test("a policy's card shows its diff, and speaks of no session or command", () => {
  const { container } = show(
    request("a", {
      kind: "policy",
      session: null,
      act: "policy change",
      detail: "@@ -0,0 +1 @@\n+[health]\n",
    }),
  );
  expect(container.querySelector("[data-line=added]")?.textContent).toBe("+[health]");
  expect(screen.getAllByRole("button").map((button) => button.textContent)).toEqual([
    "Deny",
    "Approve policy change",
  ]);
  expect(screen.queryByRole("textbox")).toBeNull();
  expect(container.textContent).toContain("Not trusted yet");
});

test("markup in a command stays text, and what is invisible is named", () => {
  const { container } = show(request("a", { detail: "echo <b>hi</b>\u202e" }));
  expect(container.querySelector("pre")?.textContent).toBe("echo <b>hi</b>U+202E");
});

test("a denial carries the digest and the owner's words, which survive a restart", async () => {
  show(request("a"));
  fireEvent.change(screen.getByRole("textbox"), { target: { value: "Rebase instead" } });
  cleanup();
  show(request("a"));
  fireEvent.click(screen.getByRole("button", { name: "Deny" }));
  await waitFor(() =>
    expect(commands.decide).toHaveBeenCalledWith("a", "digest of a", {
      approve: false,
      words: "Rebase instead",
    }),
  );
});

test("a card settled under the pointer keeps its place and loses its buttons", () => {
  const { rerender } = show(request("a"), request("b"));
  const cards = screen.getByRole("region", { name: "Requests" });
  const states = (): unknown[] => screen.getAllByRole("article").map((card) => card.dataset.state);

  fireEvent.pointerMove(cards);
  rerender(<Cards inbox={{ open: [request("b")], history: [request("a", { state: "WITHDRAWN" })] }} />);
  expect(states()).toEqual(["WITHDRAWN", "UNANSWERED"]);
  expect(screen.getAllByRole("button", { name: "Approve force push" })).toHaveLength(1);

  fireEvent.pointerLeave(cards);
  expect(states()).toEqual(["UNANSWERED"]);
});
