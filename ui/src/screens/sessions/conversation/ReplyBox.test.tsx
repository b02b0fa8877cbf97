// @vitest-environment jsdom
import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { cleanup, fireEvent, render, screen, waitFor } from "@testing-library/react";
import { afterEach, expect, test, vi } from "vitest";
import { commands, type OwnerReply, type Steering } from "../../../bindings";
import { ReplyBox } from "./ReplyBox";

vi.mock("../../../bindings", () => ({
  commands: {
    overview: vi.fn(async () => ({ status: "ok", data: { demo: false } })),
    steering: vi.fn(),
    reply: vi.fn(async () => ({ status: "ok", data: { id: "new" } })),
    withdrawReply: vi.fn(async () => ({ status: "ok", data: null })),
  },
}));

afterEach(() => {
  cleanup();
  localStorage.clear();
  vi.clearAllMocks();
});

async function show(id: string, change: Partial<Steering> = {}): Promise<HTMLTextAreaElement> {
  const data = { reply: { level: "supported" }, replies: [], ...change } as Steering;
  vi.mocked(commands.steering).mockResolvedValue({ status: "ok", data });
  cleanup();
  const { container } = render(
    <QueryClientProvider client={new QueryClient()}>
      <ReplyBox session={{ id, status: "IDLE" }} onSent={() => {}} />
    </QueryClientProvider>,
  );
  await waitFor(() => expect(container.querySelector(".reply-route")?.textContent).not.toBe(""));
  return screen.getByRole("textbox", { name: "Reply" });
}

const type = (box: HTMLElement, value: string): boolean => fireEvent.change(box, { target: { value } });

test("Enter sends the text as typed, once, and what is typed meanwhile stays", async () => {
  const box = await show("a");
  const text = ' /clear "it"\n!ls \n';
  type(box, text);
  expect(fireEvent.keyDown(box, { key: "Enter", shiftKey: true })).toBe(true);
  expect(fireEvent.keyDown(box, { key: "Enter", isComposing: true })).toBe(true);
  fireEvent.keyDown(box, { key: "Enter" });
  fireEvent.keyDown(box, { key: "Enter" });
  type(box, `${text}And`);
  await waitFor(() => expect(box.value).toBe("And"));
  expect(vi.mocked(commands.reply).mock.calls).toEqual([["a", text]]);
});

test("a draft stays with its session, even after a refusal", async () => {
  const error = { code: "invalid", message: "It has closed", hint: "" };
  vi.mocked(commands.reply).mockResolvedValueOnce({ status: "error", error } as never);
  type(await show("a"), "Twice");
  expect((await show("b")).value).toBe("");
  fireEvent.keyDown(await show("a"), { key: "Enter" });
  await screen.findByText("It has closed");
  expect((await show("a")).value).toBe("Twice");
});

test("with no route it says so before anything is typed, and sends nothing", async () => {
  const box = await show("a", { reply: { level: "unsupported", note: "Nothing reaches it." } });
  screen.getByText("Nothing reaches it.");
  type(box, "Twice");
  expect(screen.getByRole("button", { name: "Send" }).title).toBe("Nothing reaches it.");
});

test.each([
  ["QUEUED", "Queued", "Take back", 1],
  ["UNDELIVERABLE", "Never delivered", "Put back in the box", 0],
])("a reply that is %s says so, and goes back after the draft", async (state, label, name, withdrawals) => {
  const reply = { id: "r", text: "Twice", state, why: "Because.", can_be_withdrawn: state === "QUEUED" };
  const box = await show("a", { replies: [reply as OwnerReply] });
  expect(screen.getByRole("listitem").textContent).toBe(`${label}${name}TwiceBecause.`);
  type(box, "Draft");
  fireEvent.click(screen.getByRole("button", { name }));
  await waitFor(() => expect(box.value).toBe("Draft\n\nTwice"));
  expect(commands.withdrawReply).toHaveBeenCalledTimes(withdrawals);
});
