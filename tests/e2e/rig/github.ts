/**
 * A stand-in for GitHub, for the real `gh`. Each request is run by graphql-js against GitHub's published schema, so a
 * query or a reply that breaks it fails the test. The repositories are the world's bare ones, which the real git pushes to.
 *
 *     const github = await GitHub.start(world);
 *     const window = await AppWindow.open(world, { env: github.env });
 *     github.pull(1).comments.push(github.said("ada", "Nice"));
 *     github.squash(1);
 */
import { once } from "node:events";
import { mkdirSync, readdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { schema as published } from "@octokit/graphql-schema";
import type { paths } from "@octokit/openapi-types";
import { buildClientSchema, graphql, type IntrospectionQuery } from "graphql";
import { expect } from "vitest";
import type { World } from "./world";

/** gh speaks plain HTTP to this host alone. */
export const HOST = "github.localhost";
const TOKEN = "made-up-for-this-test";
const SCHEMA = buildClientSchema(published.json as unknown as IntrospectionQuery, { assumeValid: true });

/** The one REST call, which the type checker holds to GitHub's OpenAPI description. */
const LOG_PATH = "/repos/{owner}/{repo}/actions/jobs/{job_id}/logs" satisfies keyof paths;
type LogReplies = paths[typeof LOG_PATH]["get"]["responses"];
const LOG_STATUS = 302 satisfies keyof LogReplies;

interface Said {
  id: string;
  author: { __typename: "User"; login: string } | null;
  body: string;
  createdAt: string;
  state?: string;
}

interface Job {
  /** The commit that it ran on. */
  on: string;
  name: string;
  conclusion: string | null;
  log?: string;
}

export interface Pull {
  number: number;
  /** Each as `owner/name`. */
  base: string;
  head: string;
  baseRefName: string;
  headRefName: string;
  title: string;
  body: string;
  state: "OPEN" | "CLOSED" | "MERGED";
  mergeable: string;
  /** Set once it has ended, when it no longer follows its branch. */
  headRefOid?: string;
  mergeCommit?: { oid: string };
  reviews: Said[];
  comments: Said[];
  threads: { path: string; line: number; isResolved: boolean; comments: Said[] }[];
}

/** An error that GitHub itself would give, as against one that the schema finds. */
class Refusal extends Error {}

type Page = { first?: number; last?: number };

/** GitHub wants a size of at most 100 for every list, which its schema does not say. */
function page<Node>(all: Node[], { first, last }: Page): object {
  const size = first ?? last;
  if (!size || size > 100) throw new Error("A connection needs `first` or `last`, of at most 100");
  const isCut = all.length > size;
  return {
    nodes: first ? all.slice(0, size) : all.slice(-size),
    pageInfo: { hasNextPage: isCut && !!first, hasPreviousPage: isCut && !first },
  };
}

export class GitHub {
  readonly pulls: Pull[] = [];
  readonly jobs: Job[] = [];
  /** The name of each operation that was asked for. */
  readonly asked: string[] = [];
  /** Repositories that the account may only read. */
  readonly readOnly = new Set<string>();
  hidesChecks = false;
  isDown = false;
  /** Runs once a pull request has been made, before gh hears of it. */
  afterCreating: () => unknown = () => {};
  /** A git server that wants a password. */
  lockedRemote = "";
  /** For the window. Its `PATH` has gh only once `install` has been called. */
  readonly env: Record<string, string>;
  private readonly faults: string[] = [];
  private readonly config: string;
  private proxy = "";
  private ids = 0;

  private constructor(private readonly world: World) {
    this.config = join(world.root, "gh");
    const tools = join(world.root, "tools");
    mkdirSync(tools);
    for (const name of readdirSync("/usr/bin").filter((name) => name !== "gh")) {
      symlinkSync(join("/usr/bin", name), join(tools, name));
    }
    const own = (world.env.PATH ?? "").split(":").slice(0, 2);
    // With a terminal's name, the window keeps this `PATH` and does not take the login shell's.
    this.env = { PATH: [...own, tools].join(":"), TERM: "xterm" };
  }

  /** Points the world's repository at `acme/shop`. */
  static async start(world: World): Promise<GitHub> {
    const github = new GitHub(world);
    const socket = join(world.root, "github.sock");
    const api = createServer((request, response) => {
      github.serve(request, response).catch((error) => {
        github.faults.push(String(error));
        response.writeHead(500).end();
      });
    });
    // Whatever gh might send past its socket comes here, as to a proxy, and fails the test.
    const rest = createServer((request, response) => {
      if (!request.url?.startsWith("/locked/")) github.faults.push(`A stray request for ${request.url}`);
      response.writeHead(401, { "WWW-Authenticate": 'Basic realm="git"' }).end();
    }).on("connect", (request, connection) => {
      github.faults.push(`A stray connection to ${request.url}`);
      connection.destroy();
    });
    await Promise.all([
      once(api.listen(socket), "listening"),
      once(rest.listen(0, "127.0.0.1"), "listening"),
    ]);
    github.proxy = `http://127.0.0.1:${(rest.address() as AddressInfo).port}`;
    github.lockedRemote = `${github.proxy}/locked/`;
    world.defer(() => {
      for (const server of [api, rest]) server.close().closeAllConnections();
    });

    world.write(join(github.config, "config.yml"), `version: "1"\nhttp_unix_socket: ${socket}\n`);
    world.git("config", "--global", `url.${world.root}/remotes/.insteadOf`, `http://${HOST}/acme/`);
    world.git("config", "--global", `url.${world.root}/forks/.insteadOf`, `http://${HOST}/me/`);
    world.git("remote", "set-url", "origin", `http://${HOST}/acme/shop.git`);
    return github;
  }

  /** Puts the real gh on `PATH`, sealed off from all but this server. `E2E_GH` names another version's program. */
  install(): void {
    const settings = {
      GH_CONFIG_DIR: this.config,
      GH_NO_UPDATE_NOTIFIER: "1",
      GH_NO_EXTENSION_UPDATE_NOTIFIER: "1",
      GH_TELEMETRY: "false",
      DO_NOT_TRACK: "1",
      HTTP_PROXY: this.proxy,
      HTTPS_PROXY: this.proxy,
    };
    const assignments = Object.entries(settings).map(([name, value]) => `${name}='${value}'`);
    const program = realpathSync(process.env.E2E_GH ?? "/usr/bin/gh");
    writeFileSync(
      join(this.world.root, "bin/gh"),
      `#!/bin/sh\n${assignments.join(" ")} exec '${program}' "$@"\n`,
      {
        mode: 0o755,
      },
    );
  }

  logIn(token = TOKEN): void {
    const account = `  user: me\n  oauth_token: ${token}\n  users:\n    me:\n      oauth_token: ${token}\n`;
    this.world.write(join(this.config, "hosts.yml"), `${HOST}:\n${account}`);
  }

  /** Every query and every reply so far has kept to the schema, and gh has asked for nothing else. */
  expectNoFault(): void {
    expect(this.faults).toEqual([]);
  }

  pull(number: number): Pull {
    const found = this.pulls[number - 1];
    if (!found) throw new Refusal(`Could not resolve to a PullRequest with the number of ${number}.`);
    return found;
  }

  said(login: string | null, body: string, state?: string): Said {
    const createdAt = new Date(Date.now() - 60_000 + ++this.ids * 1000).toISOString().replace(/\.\d+/, "");
    return {
      id: `C_${this.ids}`,
      author: login ? { __typename: "User", login } : null,
      body,
      createdAt,
      state,
    };
  }

  /** Runs git in the repository `owner/name`. */
  git(repository: string, ...args: string[]): string {
    const [owner, name] = repository.split("/");
    const folder = join(this.world.root, owner === "acme" ? "remotes" : "forks", `${name}.git`);
    return this.world.git("--git-dir", folder, ...args);
  }

  headOf(pull: Pull): string {
    return pull.headRefOid ?? this.git(pull.head, "rev-parse", `refs/heads/${pull.headRefName}`);
  }

  close(number: number): void {
    const pull = this.pull(number);
    Object.assign(pull, { state: "CLOSED", headRefOid: this.headOf(pull) });
  }

  /** Merges it as one new commit, and deletes its branch. */
  squash(number: number): string {
    const pull = this.pull(number);
    const [head, target] = [this.headOf(pull), `refs/heads/${pull.baseRefName}`];
    const tree = this.git(pull.base, "merge-tree", "--write-tree", target, head);
    const oid = this.git(pull.base, "commit-tree", "-p", target, "-m", `${pull.title} (#${number})`, tree);
    this.git(pull.base, "update-ref", target, oid);
    this.git(pull.head, "update-ref", "-d", `refs/heads/${pull.headRefName}`);
    Object.assign(pull, { state: "MERGED", headRefOid: head, mergeCommit: { oid } });
    return oid;
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const send = (status: number, body: object): unknown =>
      response
        .writeHead(status, { "Content-Type": "application/json; charset=utf-8" })
        .end(JSON.stringify(body));
    const { url = "", headers } = request;
    // Read first, since an answer to half a request can reach gh as a broken pipe.
    const sent = await text(request);
    if (this.isDown) return request.socket.destroy();
    if (url.startsWith("/stored/")) {
      return response
        .writeHead(200, { "Content-Type": "text/plain" })
        .end(this.jobs[Number(url.slice(8))]?.log);
    }
    if (headers.host !== `api.${HOST}`) throw new Error(`A stray request for ${headers.host}${url}`);
    if (headers.authorization !== `token ${TOKEN}`) return send(401, { message: "Bad credentials" });
    const job = new RegExp(`^${LOG_PATH.replace(/\{\w+\}/g, "([^/]+)")}$`).exec(url)?.[3];
    if (job && request.method === "GET") {
      const moved: LogReplies[typeof LOG_STATUS]["headers"] = {
        Location: `http://logs.${HOST}/stored/${job}`,
      };
      return response.writeHead(LOG_STATUS, { Location: moved.Location }).end();
    }
    if (url !== "/graphql") throw new Error(`A stray request for ${url}`);

    const { query, variables } = JSON.parse(sent) as {
      query: string;
      variables: Record<string, unknown>;
    };
    this.asked.push(/^\w+ (\w+)/.exec(query)?.[1] ?? query);
    const result = await graphql({
      schema: SCHEMA,
      source: query,
      variableValues: variables,
      rootValue: this.root(),
    });
    const breaches = result.errors?.filter(({ originalError }) => !(originalError instanceof Refusal));
    this.faults.push(...(breaches ?? []).map(String));
    return send(200, result);
  }

  private root(): object {
    return {
      repository: ({ owner, name }: { owner: string; name: string }) => this.repository(`${owner}/${name}`),
      createPullRequest: async ({ input }: { input: Record<string, string> }) => {
        const pull = this.create(input);
        await this.afterCreating();
        return { pullRequest: this.shown(pull) };
      },
      updatePullRequest: ({
        input: { pullRequestId, ...changes },
      }: {
        input: { pullRequestId: string };
      }) => ({
        pullRequest: this.shown(Object.assign(this.pull(Number(pullRequestId.slice(3))), changes)),
      }),
    };
  }

  private hasBranch(repository: string, ref: string): boolean {
    return this.git(repository, "for-each-ref", "--format=%(refname)", ref) === ref;
  }

  private repository(name: string): object {
    return {
      id: `R_${name}`,
      nameWithOwner: name,
      viewerPermission: this.readOnly.has(name) ? "READ" : "WRITE",
      ref: ({ qualifiedName }: { qualifiedName: string }) =>
        this.hasBranch(name, qualifiedName) ? { name: qualifiedName.replace("refs/heads/", "") } : null,
      pullRequest: ({ number }: { number: number }) => this.shown(this.pull(number)),
      pullRequests: ({ headRefName, states, ...size }: Page & { headRefName: string; states: string[] }) => {
        const found = this.pulls.filter((it) => it.headRefName === headRefName && states.includes(it.state));
        return page(
          found.toReversed().map((it) => this.shown(it)),
          size,
        );
      },
    };
  }

  /** GitHub would refuse a second for one branch. This makes it, so that only Watchbill can keep the count at one. */
  private create({
    repositoryId = "",
    baseRefName = "",
    headRefName: from = "",
    title = "",
    body = "",
  }): Pull {
    const base = repositoryId.slice(2);
    const [headRefName = "", owner] = from.split(":").toReversed();
    const head = owner ? `${owner}/${base.split("/")[1]}` : base;
    if (!this.hasBranch(head, `refs/heads/${headRefName}`)) throw new Refusal("Head ref must be a branch");
    const pull: Pull = {
      ...{ number: this.pulls.length + 1, base, head, baseRefName, headRefName, title, body },
      ...{ state: "OPEN", mergeable: "MERGEABLE", reviews: [], comments: [], threads: [] },
    };
    this.pulls.push(pull);
    return pull;
  }

  private shown(pull: Pull): object {
    const head = this.headOf(pull);
    const runs = this.jobs
      .map(({ on, name, conclusion }, databaseId) => ({
        ...{ __typename: "CheckRun", id: `CR_${databaseId}`, on, databaseId, name, conclusion },
        checkSuite: { app: { slug: "github-actions" }, workflowRun: { workflow: { name: "CI" } } },
      }))
      .filter(({ on }) => on === head);
    const statusCheckRollup = (): object | null => {
      if (this.hidesChecks) throw new Refusal("Resource not accessible by personal access token");
      const state = runs.some(({ conclusion }) => conclusion === "FAILURE") ? "FAILURE" : "SUCCESS";
      return runs.length > 0 ? { state, contexts: (size: Page) => page(runs, size) } : null;
    };
    const opinions = pull.reviews.filter(({ state }) => state !== "COMMENTED");
    const latest = new Map(opinions.map((review) => [review.author?.login, review]));
    const threads = pull.threads.map((thread) => ({
      ...thread,
      comments: (size: Page) =>
        page(
          thread.comments.map((it) => ({ ...it, state: it.state ?? "SUBMITTED" })),
          size,
        ),
    }));
    return {
      ...pull,
      id: `PR_${pull.number}`,
      headRefOid: head,
      headRepository: { id: `R_${pull.head}` },
      commits: (size: Page) => page([{ commit: { statusCheckRollup } }], size),
      latestOpinionatedReviews: (size: Page) => page([...latest.values()], size),
      reviews: ({ states, ...size }: Page & { states: string[] }) =>
        page(
          pull.reviews.filter(({ state = "" }) => states.includes(state)),
          size,
        ),
      comments: (size: Page) => page(pull.comments, size),
      reviewThreads: (size: Page) => page(threads, size),
    };
  }
}
