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
CREATE INDEX skills_by_name ON skills (name);

-- `vector` is null until the embedding model has seen the task.
CREATE TABLE example_tasks (
    id TEXT PRIMARY KEY,
    skill BIGINT NOT NULL REFERENCES skills (key),
    task TEXT NOT NULL,
    vector BLOB,
    created_at BIGINT NOT NULL
);

-- A purged entry stays, though its revision is gone.
CREATE TABLE history (
    skill BIGINT NOT NULL REFERENCES skills (key),
    number BIGINT NOT NULL,
    revision TEXT NOT NULL,
    author TEXT NOT NULL,
    message TEXT NOT NULL,
    at BIGINT NOT NULL,
    purged BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (skill, number)
);
CREATE INDEX history_by_revision ON history (revision);

-- Staged revisions that wait for the owner. Agents of `profile` may see what became of them.
CREATE TABLE proposals (
    id TEXT PRIMARY KEY,
    skill BIGINT NOT NULL REFERENCES skills (key),
    profile TEXT NOT NULL,
    status TEXT NOT NULL,
    base TEXT NOT NULL,
    revision TEXT NOT NULL REFERENCES revisions (id),
    author TEXT NOT NULL,
    message TEXT NOT NULL,
    reply TEXT NOT NULL,
    at BIGINT NOT NULL
);
CREATE INDEX proposals_by_revision ON proposals (revision);

-- When each MCP client last connected, under the name that it gives itself.
CREATE TABLE clients (
    name TEXT NOT NULL,
    channel TEXT NOT NULL,
    seen_at BIGINT NOT NULL,
    PRIMARY KEY (name, channel)
);

CREATE TABLE bundles (
    name TEXT PRIMARY KEY
);

CREATE TABLE bundle_skills (
    bundle TEXT NOT NULL REFERENCES bundles (name) ON DELETE CASCADE,
    skill BIGINT NOT NULL REFERENCES skills (key),
    PRIMARY KEY (bundle, skill)
);

-- `categories` and `permissions` are JSON arrays. The built-in `reader` has no row.
CREATE TABLE profiles (
    name TEXT PRIMARY KEY,
    scope TEXT,
    categories TEXT NOT NULL,
    permissions TEXT NOT NULL
);

CREATE TABLE profile_skills (
    profile TEXT NOT NULL REFERENCES profiles (name) ON DELETE CASCADE,
    skill BIGINT NOT NULL REFERENCES skills (key),
    PRIMARY KEY (profile, skill)
);

CREATE TABLE profile_bundles (
    profile TEXT NOT NULL REFERENCES profiles (name) ON DELETE CASCADE,
    bundle TEXT NOT NULL REFERENCES bundles (name),
    PRIMARY KEY (profile, bundle)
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
    label TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    last_used_at BIGINT
);

-- The owner's one-time links and browser sessions.
CREATE TABLE passes (
    hash TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- What `update` reads again. `detail` is JSON.
CREATE TABLE sources (
    address TEXT PRIMARY KEY,
    detail TEXT NOT NULL
);

-- For each imported skill, as JSON: what its source last gave, and its provenance.
CREATE TABLE lineages (
    skill BIGINT PRIMARY KEY REFERENCES skills (key),
    has_pending BIGINT NOT NULL,
    detail TEXT NOT NULL
);

-- One row. Staged files are swept only once nobody has relied on them for a while.
CREATE TABLE staging (
    used_at BIGINT NOT NULL,
    needs_sweep BIGINT NOT NULL
);
INSERT INTO staging (used_at, needs_sweep) VALUES (0, 0);
