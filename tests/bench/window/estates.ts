import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { FakeAgent, type HookReply } from "../../e2e/rig/fake-agent";
import { newWorld, type World } from "../../e2e/rig/world";

export interface Busy {
  world: World;
  /** Announces a shell command from the session with this index. */
  runs(session: number, command: string): Promise<HookReply>;
}

/** A project with live sessions in mid-turn. One process stands in for all their harnesses. */
export async function busy(sessions: number): Promise<Busy> {
  const world = newWorld();
  world.watchbill("init", "--harness", "claude");
  const agent = new FakeAgent(world);
  const identities = Array.from({ length: sessions }, () => ({ session_id: randomUUID() }));
  const runs = (session: number, command: string): Promise<HookReply> => {
    const call = { tool_name: "Bash", tool_input: { command }, tool_use_id: randomUUID() };
    return agent.hook("PreToolUse", { ...identities[session], ...call });
  };
  agent.used(40_000);
  for (const [index, identity] of identities.entries()) {
    await agent.hook("SessionStart", { ...identity, source: "startup" });
    await agent.hook("UserPromptSubmit", { ...identity, prompt: "Carry on." });
    await runs(index, "cargo test");
  }
  return { world, runs };
}

export function sql(world: World, statements: string): string {
  return world.run("sqlite3", ["-cmd", ".timeout 10000", join(world.home, "estate/estate.db"), statements]);
}

/** One live session, after closed ones at an hour apart, with a ledger entry for every ten events. */
export async function aged(events: number, sessions: number): Promise<World> {
  const { world } = await busy(1);
  const steps = (count: number): string =>
    `WITH RECURSIVE steps (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM steps WHERE n < ${count})`;
  const then = `strftime('%Y-%m-%dT%H:%M:%fZ', 'now', (n - ${sessions}) || ' hours')`;
  sql(
    world,
    `${steps(sessions - 1)} INSERT INTO sessions SELECT 's' || n, project, host, harness, 't' || n, 0,
       json_set(doc, '$.id', 's' || n, '$.title', 'Login work ' || n, '$.status', 'CLOSED',
         '$.started_at', ${then}, '$.last_seen_at', ${then}, '$.closed_at', ${then}), tracking
       FROM steps, sessions WHERE live = 1;
     ${steps(events)} INSERT INTO events (at, topic, project, session, text)
       SELECT doc ->> 'started_at', 'sessions', project, 's' || (1 + n * ${sessions - 2} / ${events}), 'cargo test ' || n
       FROM steps, sessions WHERE live = 1;
     ${steps(events / 10)} INSERT INTO ledger (project, seq, at, kind, text, author)
       SELECT project, 100 + n, doc ->> 'started_at', 'note', 'Finished step ' || n, 'owner'
       FROM steps, sessions WHERE live = 1;
     PRAGMA wal_checkpoint(TRUNCATE)`,
  );
  return world;
}
