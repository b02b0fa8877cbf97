/** Ends a run with one line for each test that failed, so that the tail of a long log names them all. */

import type { Reporter, TestModule } from "vitest/node";

export const failures: Reporter = {
  onTestRunEnd(modules: readonly TestModule[]): void {
    for (const test of modules.flatMap((module) => [...module.children.allTests("failed")])) {
      const why = test.result().errors?.[0]?.message.replace(/\s+/g, " ").slice(0, 200);
      console.error(`FAILED ${test.module.relativeModuleId} > ${test.fullName}: ${why}`);
    }
  },
};
