-- A checkout's points, or those of what one held command reaches. A path is from the project's root where it lies in it.
CREATE TABLE series (id INTEGER PRIMARY KEY, checkout BLOB UNIQUE, request TEXT UNIQUE, paths BLOB, repositories BLOB, refused_at TEXT);
CREATE TABLE points (id INTEGER PRIMARY KEY AUTOINCREMENT, series INTEGER NOT NULL, previous INTEGER, at TEXT NOT NULL, cause TEXT NOT NULL, session TEXT, call TEXT, files INTEGER NOT NULL, moves_git INTEGER NOT NULL, kept_until TEXT, is_gone INTEGER NOT NULL);
CREATE INDEX points_by_series ON points (series);

-- One state of one path, which the points from `since` up to but not including `until` hold.
CREATE TABLE versions (series INTEGER NOT NULL, folder BLOB NOT NULL, name BLOB NOT NULL, since INTEGER NOT NULL, until INTEGER, kind INTEGER NOT NULL, mode INTEGER NOT NULL, size INTEGER NOT NULL, content BLOB NOT NULL, stamp INTEGER NOT NULL, author TEXT, base BLOB, is_wiped INTEGER);
CREATE UNIQUE INDEX versions_live ON versions (series, folder, name) WHERE until IS NULL;
CREATE INDEX versions_begun ON versions (series, since);
CREATE INDEX versions_ended ON versions (series, until) WHERE until IS NOT NULL;
CREATE INDEX versions_special ON versions (series, until) WHERE kind > 2;

-- A hash of what stat says of all that is directly in a folder. While that stays the same, none of it is read.
CREATE TABLE folders (series INTEGER, folder BLOB, stamp INTEGER NOT NULL, PRIMARY KEY (series, folder)) WITHOUT ROWID;
-- Up to a mebibyte of a file, by its SHA-256, compressed with LZ4.
CREATE TABLE chunks (hash BLOB PRIMARY KEY, data BLOB NOT NULL);
-- Commits that hold one session's work and nobody else's.
CREATE TABLE own_commits (id TEXT PRIMARY KEY, session TEXT NOT NULL, point INTEGER NOT NULL) WITHOUT ROWID;
PRAGMA user_version = 1
