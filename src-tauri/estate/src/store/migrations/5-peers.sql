CREATE TABLE published (session TEXT PRIMARY KEY, doc TEXT NOT NULL) WITHOUT ROWID;
-- The files that each live session was seen to change, by their paths within its checkout.
CREATE TABLE touches (project TEXT, path TEXT, session TEXT, PRIMARY KEY (project, path, session)) WITHOUT ROWID;

-- The owner is the empty string.
CREATE TABLE messages (id TEXT PRIMARY KEY, sender TEXT NOT NULL, recipient TEXT NOT NULL, at TEXT NOT NULL, doc TEXT NOT NULL);
CREATE INDEX messages_by_recipient ON messages (recipient, at);
