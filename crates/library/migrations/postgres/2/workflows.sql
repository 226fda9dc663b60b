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
