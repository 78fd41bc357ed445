-- One row, which every commit updates. SQLite would apply a write-ahead log to any file that has
-- its name, so this is how a campaign file tells its own log from another's.
CREATE TABLE commits (
    lineage TEXT NOT NULL,  -- random, and shared only with copies of this campaign
    count INTEGER NOT NULL,
    log_salt BLOB NOT NULL,  -- changes whenever SQLite starts the log afresh
    log_base INTEGER NOT NULL  -- the log fits a file that holds at least this many commits
) STRICT;
INSERT INTO commits VALUES (hex(randomblob(8)), 0, x'', 0);
