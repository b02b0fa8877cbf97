// Carries TCP on loopback to the port that it is given. It is a process of its own, since a test's synchronous
// calls would stall it.
import { connect, createServer } from "node:net";

const [port, roundTripMs] = process.argv.slice(2).map(Number);
const sockets = new Set();
let state = "open";
let held = [];

/** Timers of one length fire in the order in which they were set, so the bytes keep theirs. */
function later(step) {
  const pass = () => (state === "frozen" ? held.push(step) : step());
  if (roundTripMs > 0) setTimeout(pass, roundTripMs / 2);
  else pass();
}

function carry(from, to) {
  sockets.add(from);
  from.on("data", (bytes) => later(() => to.write(bytes)));
  from.on("error", () => {});
  from.on("close", () => {
    sockets.delete(from);
    later(() => to.end());
  });
}

const server = createServer({ noDelay: true }, (near) => {
  if (state === "cut") return near.destroy();
  const far = connect({ port, host: "127.0.0.1", noDelay: true });
  carry(near, far);
  carry(far, near);
}).listen(0, "127.0.0.1", () => process.send(server.address().port));

process.on("message", (next) => {
  state = next;
  if (state === "cut") for (const socket of sockets) socket.destroy();
  if (state === "open") for (const step of held) step();
  if (state !== "frozen") held = [];
  process.send(state);
});
