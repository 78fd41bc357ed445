-- An import that was taken back is no longer finished, which hides its rows. Its judgments stay.
ALTER TABLE imports ADD COLUMN taken_back_at REAL;

-- What an import of topics or of known grades replaced, so that it can be taken back.
CREATE TABLE topic_changes (
    import_id INTEGER NOT NULL REFERENCES imports,
    topic_id TEXT NOT NULL,
    old_title TEXT,
    old_fields TEXT NOT NULL,
    title TEXT NOT NULL,
    fields TEXT NOT NULL,
    PRIMARY KEY (import_id, topic_id)
) STRICT;
CREATE TABLE known_grade_changes (
    import_id INTEGER NOT NULL REFERENCES imports,
    topic_id TEXT NOT NULL,
    doc_id TEXT NOT NULL,
    old_grade INTEGER,
    PRIMARY KEY (import_id, topic_id, doc_id)
) STRICT, WITHOUT ROWID;

-- Cached results go by revision, so a topic that comes back must not count from zero again.
CREATE TABLE removed_topics (
    id TEXT PRIMARY KEY,
    revision INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TRIGGER revisions_go_on AFTER INSERT ON topics
    WHEN EXISTS (SELECT 1 FROM removed_topics WHERE id = new.id)
    BEGIN
        UPDATE topics SET revision = (SELECT revision + 1 FROM removed_topics WHERE id = new.id)
        WHERE id = new.id;
    END;
