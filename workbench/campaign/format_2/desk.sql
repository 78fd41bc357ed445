-- Set where Undo brought back the answer before a change, so that a further Undo goes on back.
ALTER TABLE judgment_rows ADD COLUMN restores INTEGER NOT NULL DEFAULT 0;

-- The times during which somebody had no link. A judgment made then is never accepted.
CREATE TABLE revocations (
    name TEXT NOT NULL REFERENCES people,
    began_at REAL NOT NULL,
    ended_at REAL  -- NULL until a new link is issued
) STRICT;
CREATE TRIGGER revocations_begin AFTER UPDATE OF invitation_hash ON people
    WHEN old.invitation_hash IS NOT NULL AND new.invitation_hash IS NULL
    BEGIN
        INSERT INTO revocations VALUES (new.name, (julianday('now') - 2440587.5) * 86400, NULL);
    END;
CREATE TRIGGER revocations_end AFTER UPDATE OF invitation_hash ON people
    WHEN new.invitation_hash IS NOT NULL
    BEGIN
        UPDATE revocations SET ended_at = (julianday('now') - 2440587.5) * 86400
        WHERE name = new.name AND ended_at IS NULL;
    END;
-- Format 1 did not record when a link was revoked, only that it was after the last judgment.
INSERT INTO revocations
    SELECT name, coalesce((SELECT max(made_at) FROM judgment_rows WHERE assessor = name), 0), NULL
    FROM people WHERE role = 'assessor' AND generation AND invitation_hash IS NULL;
