-- What was stored in clear is masked by store/masks.rs, which SQL alone cannot do.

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
