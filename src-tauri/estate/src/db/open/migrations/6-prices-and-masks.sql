-- What was stored in clear is masked by masks.rs, which SQL alone cannot do.

-- The parts of a sum that are not billed at the plain rates: long prompts, one-hour cache writes, fast mode.
ALTER TABLE spend ADD COLUMN parts TEXT NOT NULL DEFAULT '[]';
-- The replies tell which earlier prompts were long. They name no model, so a slot that had several is left plain.
WITH sized AS (
    SELECT account, slot, doc, doc ->> 'input' + (doc ->> 'cache_write') + (doc ->> 'cache_read') AS prompt
    FROM replies WHERE json_valid(doc)
), summed AS (
    SELECT account, slot, CASE WHEN prompt > 272000 THEN 272000 WHEN prompt > 200000 THEN 200000 ELSE 100000 END AS size,
        sum(doc ->> 'input') AS input, sum(doc ->> 'cache_write') AS cache_write,
        sum(doc ->> 'cache_read') AS cache_read, sum(doc ->> 'output') AS output
    FROM sized WHERE prompt > 100000 GROUP BY account, slot, size
), long AS (
    SELECT account, slot, json_group_array(json_object(
        'input', input, 'cache_write', cache_write, 'cache_read', cache_read, 'output', output, 'over', size)) AS parts
    FROM summed GROUP BY account, slot
)
UPDATE spend SET parts = long.parts FROM long
WHERE long.slot = spend.slot AND long.account = iif(spend.lane = '', spend.session, spend.lane) AND NOT EXISTS (
    SELECT 1 FROM spend AS other WHERE other.model != spend.model
        AND (other.project, other.slot, other.session, other.lane) = (spend.project, spend.slot, spend.session, spend.lane));
-- So that the next import reads each past session again, for what the first one did not count.
UPDATE sessions SET tracking = json_remove(tracking, '$.imported_bytes')
WHERE json_valid(tracking) AND tracking ->> 'imported_bytes' NOT NULL;

-- Grants were lists in `named`.
CREATE TABLE standing_grants (id TEXT PRIMARY KEY, project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE, permit TEXT NOT NULL, granted_at TEXT NOT NULL, uses INTEGER NOT NULL, last_used_at TEXT);
INSERT INTO standing_grants
SELECT value ->> 'id', value ->> 'project', value -> 'permit', value ->> 'granted_at', value ->> 'uses', value ->> 'last_used_at'
FROM json_each((SELECT doc FROM named WHERE name = 'standing_grants' AND json_valid(doc)))
WHERE value ->> 'project' IN (SELECT id FROM projects);
CREATE TABLE advice_grants (session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, title TEXT NOT NULL, granted_at TEXT NOT NULL);
INSERT INTO advice_grants SELECT value ->> 'session', value ->> 'title', value ->> 'granted_at'
FROM json_each((SELECT doc FROM named WHERE name = 'advice_grants' AND json_valid(doc)))
WHERE value ->> 'session' IN (SELECT id FROM sessions);
DELETE FROM named WHERE name IN ('standing_grants', 'advice_grants');

-- Only a line in the ledger said whose a removed worktree's folder in `saved` was.
INSERT INTO named SELECT 'removed-worktree/' || project || '/' || seq, json_quote(replace(text, rtrim(text, replace(text, '/', '')), ''))
FROM ledger WHERE kind = 'note' AND author = 'watchbill' AND text LIKE 'Removed the worktree %; its uncommitted work is in %';
-- For the spend of an absence, which begins and ends within a slot.
CREATE INDEX IF NOT EXISTS replies_by_slot ON replies (slot);
-- Restore points have their own times.
DELETE FROM named WHERE name = 'undo_expiries';

-- The owner's words to a session.
CREATE TABLE owner_replies (id TEXT PRIMARY KEY, session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE, doc TEXT NOT NULL);
CREATE INDEX owner_replies_by_session ON owner_replies (session);
-- A masked line for a session's title and for the last thing that it said. No session is shown either.
CREATE TABLE headlines (session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, doc TEXT NOT NULL);
