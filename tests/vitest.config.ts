import { defineConfig } from "vitest/config";
import { failures } from "./e2e/rig/failures";

const FILES: Record<string, string> = { screenshots: "e2e/**/*.shots.ts", speed: "bench/**/*.speed.ts" };

export default defineConfig(({ mode }) => ({
  test: {
    include: [FILES[mode] ?? "e2e/**/*.test.ts"],
    // Each test runs a browser engine and an agent CLI; side by side they starve a small machine.
    fileParallelism: false,
    reporters: ["default", failures],
    testTimeout: 240_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 150 } },
  },
}));
