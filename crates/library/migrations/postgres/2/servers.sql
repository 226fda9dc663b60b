CREATE TABLE import_jobs (
    runner TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    subject TEXT NOT NULL,
    is_preview BIGINT NOT NULL,
    is_running BIGINT NOT NULL,
    state TEXT NOT NULL,
    seen_at BIGINT NOT NULL
);
