-- The labels of one model under one prompt. They are the judgments of the assessor `name`.
CREATE TABLE label_sets (
    name TEXT PRIMARY KEY REFERENCES people,
    endpoint TEXT,  -- JSON, which never holds a key; NULL for a Python function
    prompt_hash TEXT,
    prompt TEXT,
    depth INTEGER NOT NULL,
    job TEXT,  -- the one job that may go on labelling; NULL once it ends or is told to stop
    active_at REAL NOT NULL,
    share_done REAL NOT NULL,
    problem TEXT NOT NULL  -- why the last job could not go on
) STRICT;

CREATE TABLE label_details (
    judgment_id INTEGER PRIMARY KEY REFERENCES judgment_rows,
    version TEXT NOT NULL,  -- of the model, as the endpoint named it
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cut_at INTEGER  -- the number of characters shown, if that was not the whole document
) STRICT;

-- The pairs for which a model gave no grade when it was last asked.
CREATE TABLE label_failures (
    name TEXT NOT NULL REFERENCES label_sets,
    topic_id TEXT NOT NULL,
    doc_id TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (name, topic_id, doc_id)
) STRICT, WITHOUT ROWID;
