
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
