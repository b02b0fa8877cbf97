/**
 * Another sealed world, behind a real sshd of the test's own on loopback, with scratch keys.
 *
 *     const [near, far] = [newWorld(), newWorld()];
 *     await Claude.install(far);                      // first: a login gets the environment as it is now
 *     const box = await FarHost.start(near, far, { name: "box" });
 *     const window = await AppWindow.open(near);
 *     await box.addTo(window);
 *     await box.link("cut");
 */
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, chmodSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { until } from "./until";
import { type AppWindow, freePort } from "./window";
import { programs, type World } from "./world";

export interface HostOptions {
  /** In the near world's ssh config. */
  name?: string;
  /** It has no `watchbill`, and its host key is not known. */
  isNew?: boolean;
  /** Of the owner's key. */
  passphrase?: string;
  /** Added to each round trip. */
  delayMs?: number;
}

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

export class FarHost {
  private constructor(
    readonly name: string,
    /** Of its host key. */
    readonly fingerprint: string,
    private readonly relay: ChildProcess,
  ) {}

  static async start(near: World, far: World, options: HostOptions = {}): Promise<FarHost> {
    const { name = "box", isNew = false, passphrase = "", delayMs = 0 } = options;
    const [ssh, hostKey] = [join(near.home, ".ssh"), join(far.root, "run/host-key")];
    const ownKey = join(ssh, `${name}-key`);
    mkdirSync(ssh, { recursive: true, mode: 0o700 });
    far.run("ssh-keygen", ["-q", "-t", "ed25519", "-C", "", "-N", "", "-f", hostKey]);
    near.run("ssh-keygen", ["-q", "-t", "ed25519", "-C", "", "-N", passphrase, "-f", ownKey]);

    const port = await startSshd(far, hostKey, `${ownKey}.pub`);
    const program = join(import.meta.dirname, "relay-process.mjs");
    const relay = far.spawn(process.execPath, [program, String(port), String(delayMs)], {
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    const [relayPort] = await once(relay, "message");

    appendFileSync(
      join(ssh, "config"),
      `Host ${name}
  HostName 127.0.0.1
  Port ${relayPort}
  HostKeyAlias ${name}
  IdentityFile ${ownKey}
  IdentitiesOnly yes
  IdentityAgent none
  UserKnownHostsFile ${ssh}/known_hosts
  GlobalKnownHostsFile /dev/null\n`,
    );
    // ssh finds its config by the account's home, and not by $HOME.
    script(near, "bin/ssh", `exec /usr/bin/ssh -F ${quoted(join(ssh, "config"))} "$@"`);
    if (!isNew) {
      appendFileSync(join(ssh, "known_hosts"), `${name} ${readFileSync(`${hostKey}.pub`, "utf8")}`);
      mkdirSync(join(far.home, ".local/bin"), { recursive: true });
      symlinkSync(join(programs, "watchbill"), join(far.home, ".local/bin/watchbill"));
    }
    const [, fingerprint = ""] = far.run("ssh-keygen", ["-l", "-f", hostKey]).split(" ");
    return new FarHost(name, fingerprint, relay);
  }

  /** For a test whose subject is not adding it. */
  async addTo(window: AppWindow): Promise<void> {
    await window.call("add_host", { host: { name: "", reach: { by: "ssh", destination: this.name } } });
    await until(`${this.name} to connect`, async () => {
      const views = (await window.call("hosts", {})) as Array<{
        host: { name: string };
        state: { is: string };
      }>;
      const view = views.find(({ host }) => host.name === this.name);
      if (view?.state.is === "connected") return true;
      throw new Error(JSON.stringify(view));
    });
  }

  /** "cut" ends each connection and refuses more. "frozen" holds all bytes, until it is "open" or "cut". */
  async link(state: "open" | "frozen" | "cut"): Promise<void> {
    this.relay.send(state);
    await once(this.relay, "message");
  }
}

function script(world: World, path: string, body: string): string {
  const file = join(world.root, path);
  world.write(file, `#!/bin/sh\n${body}\n`);
  chmodSync(file, 0o700);
  return file;
}

/** It starts a login in the account's real home, so each one is moved into the world, with nothing else kept. */
async function startSshd(far: World, hostKey: string, allowedKey: string): Promise<number> {
  const path = far.env.PATH?.split(":").filter((folder) => folder !== programs);
  // The machine's own profile would put its programs and variables before the world's.
  const SHELL = script(far, "shell/bash", 'exec /bin/bash --noprofile --norc "$@"');
  const variables = Object.entries({ ...far.env, PATH: path?.join(":"), SHELL }).map((it) =>
    quoted(it.join("=")),
  );
  const login = script(
    far,
    "shell/login",
    `cd ${quoted(far.home)} && exec env -i ${variables.join(" ")} sh -c "$SSH_ORIGINAL_COMMAND"`,
  );
  const [port, config] = [await freePort(), join(far.root, "run/sshd_config")];
  far.write(
    config,
    `ListenAddress 127.0.0.1:${port}
HostKey ${hostKey}
AuthorizedKeysFile ${allowedKey}
AuthenticationMethods publickey
StrictModes no
UsePAM no
PidFile none
PermitUserRC no
DisableForwarding yes
SetEnv HOME=${far.home}
ForceCommand ${login}\n`,
  );
  // Run as root, it will not start without the folder that its service would make.
  if (userInfo().uid === 0) mkdirSync("/run/sshd", { recursive: true, mode: 0o755 });
  const sshd = far.spawn("/usr/sbin/sshd", ["-D", "-e", "-f", config], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  sshd.stderr?.on("data", (said) => {
    log += said;
  });
  far.views.push(() => log.slice(-1000));
  await until("sshd to listen", () => {
    if (log.includes("Server listening")) return true;
    throw new Error(log);
  });
  return port;
}
