-- Revisions that agents do not get, because nobody has approved what was found in them.
CREATE TABLE withheld_revisions (
    skill BIGINT NOT NULL REFERENCES skills (key),
    revision TEXT NOT NULL,
    PRIMARY KEY (skill, revision)
);

-- `should` is 1 if the task should go to the skill, and 0 if it should not.
CREATE TABLE trigger_tests (
    id TEXT PRIMARY KEY,
    skill BIGINT NOT NULL REFERENCES skills (key),
    task TEXT NOT NULL,
    should BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

-- Overlapping skills of which the owner keeps both. The lower key comes first.
CREATE TABLE kept_pairs (
    first_skill BIGINT NOT NULL REFERENCES skills (key),
    second_skill BIGINT NOT NULL REFERENCES skills (key),
    PRIMARY KEY (first_skill, second_skill)
);

-- Derived: what `rules` found in a skill's revision, as JSON. It quotes the revision, and so goes with it.
CREATE TABLE inspections (
    skill BIGINT PRIMARY KEY REFERENCES skills (key),
    revision TEXT NOT NULL REFERENCES revisions (id) ON DELETE CASCADE,
    rules BIGINT NOT NULL,
    sketch BLOB NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX inspections_by_revision ON inspections (revision);

-- Counts each skill's use without reading the events. Routes do not pay for it.
CREATE INDEX handoffs_by_skill ON events (type, skill) WHERE type = 'handoff';
