// @vitest-environment jsdom
import { act, renderHook } from "@testing-library/react";
import { beforeEach, expect, test } from "vitest";
import { type EditedFile, useFileDraft } from "./useFileDraft";

const file = (text: string): EditedFile => ({ text, digest: `digest of ${text}` });
const open = (text: string) =>
  renderHook((onDisk) => useFileDraft("goal", onDisk), { initialProps: file(text) });

beforeEach(() => localStorage.clear());

test("a draft survives a restart, and knows that the file changed meanwhile", () => {
  const before = open("one");
  act(() => before.result.current.edit("mine"));
  before.unmount();
  expect(open("two").result.current).toMatchObject({
    text: "mine",
    isBehind: true,
    editedFrom: "digest of one",
  });
});

test("emptying the file is a draft too", () => {
  const before = open("one");
  act(() => before.result.current.edit(""));
  before.unmount();
  expect(open("one").result.current).toMatchObject({ text: "", isDirty: true });
});

test("what is typed during a save is kept", () => {
  const { result, rerender } = open("one");
  act(() => result.current.edit("sent and more"));
  rerender(file("sent"));
  act(() => result.current.saved("sent", file("sent")));
  expect(result.current).toMatchObject({ text: "sent and more", isBehind: false });
});

test("an edit that is taken back follows the file again", () => {
  const { result, rerender } = open("one");
  act(() => result.current.edit("mine"));
  act(() => result.current.edit("one"));
  rerender(file("two"));
  expect(result.current).toMatchObject({ text: "two", isDirty: false });
});
