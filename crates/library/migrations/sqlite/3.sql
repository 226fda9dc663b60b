-- A running Skilltree 0.2.0 checks the id but not the format, so this stops it. The part before the dot stays the
-- library's id.
UPDATE library SET id = id || '.3';

-- Hashes of what each purge erased, by which it is refused if it comes again. A purged revision's own id is one of
-- them. `skill_name` limits a mark to the skills of that name, and is empty if the mark holds for all.
CREATE TABLE purge_marks (
    revision TEXT NOT NULL,
    digest TEXT NOT NULL,
    skill_name TEXT NOT NULL,
    PRIMARY KEY (revision, digest)
);
INSERT INTO purge_marks (revision, digest, skill_name)
SELECT DISTINCT revision, revision, '' FROM history
WHERE purged = 1 AND revision NOT IN (SELECT revision FROM history WHERE purged = 0);

-- The categories, branches and scopes that agents declared and were refused, as JSON. Null until an agent edits it.
ALTER TABLE skills ADD COLUMN refused TEXT;

-- The hashes of keys that were revoked, so that restoring a backup does not bring them back.
CREATE TABLE revoked_keys (
    hash TEXT PRIMARY KEY
);

-- Null until the embedding model has seen the task.
ALTER TABLE trigger_tests ADD COLUMN vector BLOB;

-- Whether an import wrote the entry. Earlier formats said so only in the message.
ALTER TABLE history ADD COLUMN is_import BIGINT NOT NULL DEFAULT 0;
UPDATE history SET is_import = 1 WHERE SUBSTR(message, 1, 8) = 'Imported';

-- The places that removed skills came from, so that an import of their source does not bring them back.
CREATE TABLE removed_origins (
    origin TEXT PRIMARY KEY
);
CREATE INDEX removals ON changes (skill) WHERE kind = 'removal';

-- The names of the skills that were ticked when a preview was confirmed.
ALTER TABLE import_jobs ADD COLUMN chosen TEXT NOT NULL DEFAULT '[]';

-- An unsure route after which the agent used `skill` with success. It counts for that `audience` alone, and goes when
-- the route's event expires or its text is cleared.
CREATE TABLE lessons (
    route BIGINT PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE,
    audience TEXT NOT NULL,
    skill BIGINT NOT NULL REFERENCES skills (key),
    task TEXT NOT NULL,
    vector BLOB NOT NULL
);
CREATE INDEX lessons_by_audience ON lessons (audience, skill, route);

-- A proposal may be for a new skill. Until that is accepted, it has `new_id` and no `skill`. `audience` is who made it.
CREATE TABLE proposals_3 (
    id TEXT PRIMARY KEY,
    skill BIGINT REFERENCES skills (key),
    profile TEXT NOT NULL,
    status TEXT NOT NULL,
    base TEXT NOT NULL,
    revision TEXT NOT NULL REFERENCES revisions (id),
    author TEXT NOT NULL,
    message TEXT NOT NULL,
    reply TEXT NOT NULL,
    at BIGINT NOT NULL,
    new_id TEXT NOT NULL DEFAULT '',
    audience TEXT NOT NULL DEFAULT '',
    decided_by TEXT NOT NULL DEFAULT ''
);
INSERT INTO proposals_3 (id, skill, profile, status, base, revision, author, message, reply, at)
SELECT id, skill, profile, status, base, revision, author, message, reply, at FROM proposals;
DROP TABLE proposals;
ALTER TABLE proposals_3 RENAME TO proposals;
CREATE INDEX proposals_by_revision ON proposals (revision);

-- The key with which a teammate signed in. The owner's sessions have none.
ALTER TABLE passes ADD COLUMN key_hash TEXT;

-- Every skill's record as of `change`, in a form that a large library loads much sooner. It may be emptied at any time.
CREATE TABLE saved_catalog (
    layout BIGINT NOT NULL,
    change BIGINT NOT NULL,
    skills BLOB NOT NULL
);
