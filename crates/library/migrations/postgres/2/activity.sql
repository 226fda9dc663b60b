-- With `type` and `skill`, so that filters in combination are answered without reading the rows that fail them.
CREATE INDEX events_by_actor ON events (actor, id, type, skill);
-- Turns dates into a range of ids, and finds what has expired.
CREATE INDEX events_by_time ON events (at, id);

-- What the owner has set for the whole library. A setting at its default has no row.
CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- 1 for a category or branch that the owner added, which stays in the owner's tree while it is empty.
ALTER TABLE subjects ADD COLUMN kept BIGINT NOT NULL DEFAULT 0;
