// Stands where an agent CLI stands: a long-lived parent, not a shell, of `watchbill hook claude`.
import { execFile } from "node:child_process";

process.on("message", ({ id, args, event }) => {
  const hook = execFile("watchbill", args, (error, stdout) => {
    process.send({ id, stdout, error: error?.message });
  });
  hook.stdin.end(JSON.stringify(event));
});
