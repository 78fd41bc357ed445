-- Format 1 recorded neither a release's runs nor its "cannot judge" pairs. These defaults are
-- for its releases: their runs are worked out from the stored times, and the count is unknown.
ALTER TABLE releases ADD COLUMN runs_inferred INTEGER NOT NULL DEFAULT 1;
ALTER TABLE releases ADD COLUMN undecided INTEGER;  -- pairs marked "cannot judge"

-- The runs as they stood. A run's results never change, so its id is enough to keep them.
CREATE TABLE release_runs (
    release TEXT NOT NULL REFERENCES releases DEFERRABLE INITIALLY DEFERRED,
    run_id INTEGER NOT NULL REFERENCES run_rows,
    name TEXT NOT NULL,
    team TEXT NOT NULL,
    priority INTEGER,
    withdrawn INTEGER NOT NULL,
    PRIMARY KEY (release, name)
) STRICT;
CREATE TRIGGER release_runs_never_change BEFORE UPDATE ON release_runs
    BEGIN SELECT RAISE(ABORT, 'a release never changes'); END;
CREATE TRIGGER release_runs_never_go BEFORE DELETE ON release_runs
    BEGIN SELECT RAISE(ABORT, 'a release never changes'); END;

-- The random samples that stood.
CREATE TABLE release_samples (
    release TEXT NOT NULL REFERENCES releases DEFERRABLE INITIALLY DEFERRED,
    step_id INTEGER NOT NULL REFERENCES pool_steps,
    PRIMARY KEY (release, step_id)
) STRICT;
CREATE TRIGGER release_samples_never_change BEFORE UPDATE ON release_samples
    BEGIN SELECT RAISE(ABORT, 'a release never changes'); END;
CREATE TRIGGER release_samples_never_go BEFORE DELETE ON release_samples
    BEGIN SELECT RAISE(ABORT, 'a release never changes'); END;
