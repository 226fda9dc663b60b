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
