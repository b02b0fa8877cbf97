import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "./until";
import type { World } from "./world";

/** WebKit writes its storage a moment after the page does, and the rig ends the window without warning. */
export async function draftIsOnDisk(world: World, text: string): Promise<void> {
  await until("the draft to reach the disk", () =>
    readdirSync(world.home, { recursive: true, withFileTypes: true }).some(
      (file) =>
        file.isFile() &&
        file.name.includes("localstorage") &&
        readFileSync(join(file.parentPath, file.name)).includes(Buffer.from(text, "utf16le")),
    ),
  );
}
