CREATE TABLE published (session TEXT PRIMARY KEY, doc TEXT NOT NULL) WITHOUT ROWID;
-- The files that each live session was seen to change, by their paths within its checkout.
CREATE TABLE touches (project TEXT, path TEXT, session TEXT, PRIMARY KEY (project, path, session)) WITHOUT ROWID;

-- The owner is the empty string.
CREATE TABLE messages (id TEXT PRIMARY KEY, sender TEXT NOT NULL, recipient TEXT NOT NULL, at TEXT NOT NULL, doc TEXT NOT NULL);
CREATE INDEX messages_by_recipient ON messages (recipient, at);

-- Without an index for its length, a prefix costs as much as all its matches together.
CREATE VIRTUAL TABLE search USING fts5 (words, content = '', contentless_delete = 1, tokenize = ascii, prefix = '1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20');

-- Questions to the owner's model. at is in Unix milliseconds.
CREATE TABLE inquiries (id TEXT PRIMARY KEY, project TEXT NOT NULL, at INTEGER NOT NULL, stage TEXT NOT NULL, doc TEXT NOT NULL);
