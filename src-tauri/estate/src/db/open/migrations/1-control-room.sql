-- Single values by name, such as a project's goal or a check's last run.
CREATE TABLE named (name TEXT PRIMARY KEY, doc TEXT NOT NULL);
INSERT INTO named VALUES ('host_id', json_quote(lower(hex(randomblob(16)))));

CREATE TABLE events (seq INTEGER PRIMARY KEY, at TEXT NOT NULL, topic TEXT NOT NULL, project TEXT, session TEXT, text TEXT NOT NULL);
CREATE INDEX events_by_session ON events (session) WHERE session IS NOT NULL;

-- key is the git common directory, or a plain folder's path. policy is the text that the owner trusted.
CREATE TABLE projects (id TEXT PRIMARY KEY, key TEXT NOT NULL UNIQUE, doc TEXT NOT NULL, policy TEXT);

CREATE TABLE sessions (id TEXT PRIMARY KEY, project TEXT NOT NULL, host TEXT NOT NULL, harness TEXT NOT NULL, thread TEXT NOT NULL, live INTEGER NOT NULL, doc TEXT NOT NULL, tracking TEXT NOT NULL, UNIQUE (thread, harness, host));
CREATE INDEX sessions_by_life ON sessions (live, project);

CREATE TABLE ledger (id INTEGER PRIMARY KEY, project TEXT NOT NULL, seq INTEGER NOT NULL, at TEXT NOT NULL, kind TEXT NOT NULL, text TEXT NOT NULL, author TEXT NOT NULL, session TEXT, commit_id TEXT, evidence TEXT, UNIQUE (project, seq));
CREATE INDEX ledger_by_kind ON ledger (project, kind, seq);

CREATE TABLE approvals (id TEXT PRIMARY KEY, project TEXT NOT NULL, state TEXT NOT NULL, digest TEXT NOT NULL, doc TEXT NOT NULL);
CREATE INDEX approvals_by_state ON approvals (state, digest);
