import type { Host } from "../bindings";
import { Shown, useShown } from "./shown";

export type HostDialog = { to: "add" } | { to: "edit"; host: Host } | { to: "set up"; name: string };

// It is no part of a `Place`, since it outlasts the first run's screen.
const dialog = new Shown<HostDialog>();

export const showHostDialog = dialog.show;

export function useHostDialog(): HostDialog | null {
  return useShown(dialog);
}
