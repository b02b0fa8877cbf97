// Stands where an agent CLI stands: a long-lived parent, not a shell, of `watchbill hook claude`.
import { execFile } from "node:child_process";

process.on("message", ({ id, event }) => {
  const hook = execFile("watchbill", ["hook", "claude"], (error, stdout) => {
    process.send({ id, stdout, error: error?.message });
  });
  hook.stdin.end(JSON.stringify(event));
});
