import { save } from "@tauri-apps/plugin-dialog";
import { commands } from "../bindings";
import { action, unwrap } from "./refusal";

/** Asks where to write it, and gives that path, or null if the owner chose none. */
export async function exportHandoff(id: string): Promise<string | null> {
  const filters = [{ name: "Markdown", extensions: ["md"] }];
  const path = await save({ title: "Export the handoff", defaultPath: "handoff.md", filters });
  if (path) await unwrap(commands.exportHandoff(id, path));
  return path;
}

export const writeHandoff = action(commands.writeHandoff);
export const tickHandoff = action(commands.tickHandoff);
export const sealHandoff = action(commands.sealHandoff);
export const reopenHandoff = action(commands.reopenHandoff);
export const summarizeHandoff = action(commands.summarizeHandoff);
export const approveRotation = action(commands.approveRotation);
export const chooseSuccessor = action(commands.chooseSuccessor);
export const approveMove = action(commands.approveMove);
export const cancelHandoff = action(commands.cancelMove);
