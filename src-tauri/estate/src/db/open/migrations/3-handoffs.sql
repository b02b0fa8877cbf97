CREATE TABLE leases (checkout TEXT PRIMARY KEY, doc TEXT NOT NULL) WITHOUT ROWID;

-- open is 1 while the window has something to show for it, or to do about it.
CREATE TABLE launches (id TEXT PRIMARY KEY, open INTEGER NOT NULL, doc TEXT NOT NULL);
CREATE INDEX launches_open ON launches (open) WHERE open = 1;

-- active is the source's id until the handoff is over, so that a session has one at a time.
CREATE TABLE handoffs (id TEXT PRIMARY KEY, project TEXT NOT NULL, active TEXT UNIQUE, doc TEXT NOT NULL);
