-- How a fetched run's engine was asked, with no secret. NULL for a run that came from a file.
ALTER TABLE run_rows ADD COLUMN fetched_from TEXT;

-- A pair is in its topic's round, or in this one if it is higher: it was reopened by itself.
CREATE TABLE pair_rounds (
    topic_id TEXT NOT NULL,
    doc_id TEXT NOT NULL,
    round INTEGER NOT NULL,
    PRIMARY KEY (topic_id, doc_id)
) STRICT, WITHOUT ROWID;
