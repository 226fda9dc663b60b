-- One row. Every write bumps `last_change` first, which also puts writers in order.
CREATE TABLE library (
    id TEXT NOT NULL,
    last_change BIGINT NOT NULL,
    examples TEXT NOT NULL
);

-- What each write touched, so that every process knows what to refresh.
CREATE TABLE changes (
    change BIGINT NOT NULL,
    kind TEXT NOT NULL,
    skill BIGINT
);
CREATE INDEX changes_in_order ON changes (change, kind, skill);

-- `vector` is null until the embedding model has seen the task.
CREATE TABLE example_tasks (
    id TEXT PRIMARY KEY,
    skill BIGINT NOT NULL REFERENCES skills (key),
    task TEXT NOT NULL,
    vector BLOB,
    created_at BIGINT NOT NULL
);

-- At most one row: the provider that the owner chose in Settings, and its encrypted key.
CREATE TABLE jev_provider (
    provider TEXT NOT NULL,
    sealed_key BLOB NOT NULL
);

-- At most 1 MiB each, keyed by their own SHA-256. A file that fits in one chunk is that chunk.
CREATE TABLE chunks (
    hash TEXT PRIMARY KEY,
    bytes BLOB NOT NULL
);

CREATE TABLE file_parts (
    file TEXT NOT NULL,
    part BIGINT NOT NULL,
    chunk TEXT NOT NULL,
    PRIMARY KEY (file, part)
);

-- Immutable. A row is written only after all of its files.
CREATE TABLE revisions (
    id TEXT PRIMARY KEY,
    description TEXT NOT NULL,
    version TEXT,
    hints TEXT NOT NULL,
    model_may_invoke BIGINT NOT NULL,
    instructions TEXT NOT NULL,
    manifest TEXT NOT NULL
);

CREATE TABLE skills (
    key BIGINT PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    title TEXT NOT NULL,
    revision TEXT NOT NULL REFERENCES revisions (id),
    revision_number BIGINT NOT NULL,
    state TEXT NOT NULL,
    category TEXT NOT NULL,
    branch TEXT NOT NULL,
    filing TEXT NOT NULL,
    scope TEXT NOT NULL,
    owner_set_scope BIGINT NOT NULL,
    project TEXT,
    routing_notes TEXT NOT NULL,
    source TEXT NOT NULL,
    origin TEXT NOT NULL,
    updated_at BIGINT NOT NULL
);

CREATE TABLE history (
    skill BIGINT NOT NULL REFERENCES skills (key),
    number BIGINT NOT NULL,
    revision TEXT NOT NULL REFERENCES revisions (id),
    author TEXT NOT NULL,
    message TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (skill, number)
);

-- The names of the categories (`id`) and branches (`category/id`) that people added.
CREATE TABLE subjects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL
);

-- `audience` says which agent, beside the owner, may read the event.
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at BIGINT NOT NULL,
    type TEXT NOT NULL,
    audience TEXT NOT NULL,
    actor TEXT NOT NULL,
    channel TEXT NOT NULL,
    skill BIGINT,
    detail TEXT NOT NULL
);
CREATE INDEX events_by_audience ON events (audience, id);
CREATE INDEX events_by_type ON events (type, id);
CREATE INDEX events_by_skill ON events (skill, id);

-- Secrets are kept only as their SHA-256.
CREATE TABLE keys (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    profile TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

-- The owner's one-time links and browser sessions.
CREATE TABLE passes (
    hash TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
