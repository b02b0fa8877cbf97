/** Every real agent CLI, by its id. */
import { claudeDriver } from "./claude-driver";
import { codexDriver } from "./codex";
import { copilotDriver } from "./copilot";
import type { Driver } from "./driver";
import { geminiDriver } from "./gemini";
import { opencodeDriver } from "./opencode";
import { piDriver } from "./pi";
import type { World } from "./world";

export const DRIVERS = {
  claude: claudeDriver,
  codex: codexDriver,
  gemini: geminiDriver,
  copilot: copilotDriver,
  pi: piDriver,
  opencode: opencodeDriver,
};

export async function everyDriver(world: World): Promise<Driver[]> {
  const drivers: Driver[] = [];
  for (const install of Object.values(DRIVERS)) drivers.push(await install(world));
  return drivers;
}
