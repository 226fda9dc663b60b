
CREATE TABLE sources (
    address TEXT PRIMARY KEY,
    detail TEXT NOT NULL
);

CREATE TABLE lineages (
    skill BIGINT PRIMARY KEY REFERENCES skills (key),
    has_pending BIGINT NOT NULL,
    detail TEXT NOT NULL
);

CREATE TABLE staging (
    used_at BIGINT NOT NULL,
    needs_sweep BIGINT NOT NULL
);
INSERT INTO staging (used_at, needs_sweep) VALUES (0, 0);
