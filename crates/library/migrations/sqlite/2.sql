ALTER TABLE skills ADD COLUMN is_workflow BIGINT NOT NULL DEFAULT 0;
CREATE INDEX skills_that_are_workflows ON skills (id) WHERE is_workflow = 1;

-- Where each step lies on the canvas, as JSON. Not in `workflow.json`, so that moving a step makes no revision.
CREATE TABLE workflow_layouts (
    workflow BIGINT PRIMARY KEY REFERENCES skills (key),
    layout TEXT NOT NULL
);

-- The ids that each workflow's current revision names, whether or not a skill has them.
CREATE TABLE workflow_skills (
    workflow BIGINT NOT NULL REFERENCES skills (key),
    skill_id TEXT NOT NULL,
    PRIMARY KEY (workflow, skill_id)
);
CREATE INDEX workflow_skills_by_skill ON workflow_skills (skill_id);

-- `state` is JSON. A write states the `last_event` that it started from, so of two that race, one starts again.
CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    workflow BIGINT NOT NULL REFERENCES skills (key),
    revision TEXT NOT NULL,
    folder TEXT,
    state TEXT NOT NULL,
    is_over BIGINT NOT NULL,
    last_event BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX runs_in_order ON runs (updated_at);
CREATE INDEX open_runs_in_order ON runs (updated_at) WHERE is_over = 0;

-- `entry` is JSON. `reported` is the step, where the entry is its report.
CREATE TABLE run_events (
    run TEXT NOT NULL REFERENCES runs (id),
    number BIGINT NOT NULL,
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    channel TEXT NOT NULL,
    reported TEXT,
    entry TEXT NOT NULL,
    PRIMARY KEY (run, number)
);
CREATE INDEX run_reports ON run_events (run, reported, number);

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

-- The imports that pages follow. They pass within a day, and are no part of a backup.
CREATE TABLE import_jobs (
    -- Stays when confirming a preview gives the job a new id.
    runner TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    subject TEXT NOT NULL,
    is_preview BIGINT NOT NULL,
    is_running BIGINT NOT NULL,
    state TEXT NOT NULL,
    seen_at BIGINT NOT NULL
);
