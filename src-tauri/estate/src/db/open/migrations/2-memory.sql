CREATE TABLE records (project TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, state TEXT NOT NULL, doc TEXT NOT NULL, UNIQUE (project, id));
CREATE INDEX records_by_kind ON records (project, state, kind);

-- open is 1 while the lane runs or its transcript may still grow.
CREATE TABLE lanes (id TEXT PRIMARY KEY, project TEXT NOT NULL, session TEXT NOT NULL, thread TEXT, open INTEGER NOT NULL, banked INTEGER, doc TEXT NOT NULL, tracking TEXT NOT NULL, UNIQUE (project, banked));
CREATE INDEX lanes_by_session ON lanes (session, open);

-- Each model reply once, whichever transcripts repeat it. account is the session or lane that it is charged to.
CREATE TABLE replies (id TEXT PRIMARY KEY, account TEXT NOT NULL, slot INTEGER NOT NULL, doc TEXT NOT NULL) WITHOUT ROWID;
-- Their sums by slot, a quarter of an hour, which adds up to the days of any time zone.
CREATE TABLE spend (project TEXT, slot INTEGER, session TEXT, lane TEXT, model TEXT, input INTEGER, cache_write INTEGER, cache_read INTEGER, output INTEGER, PRIMARY KEY (project, slot, session, lane, model)) WITHOUT ROWID;
