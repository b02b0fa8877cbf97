import { Shown, useShown } from "./shown";

// It is no part of a `Place`: the first run opens it before there is a shell, and a form stays open beneath it.
const project = new Shown<string>();

/** Opens a project's set-up and tests, or closes them. */
export const showCommandsOf = project.show;

export function useCommandsShown(): string | null {
  return useShown(project);
}
