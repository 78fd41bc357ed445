-- What the second format adds to the first.

-- One row, which every commit updates. SQLite would apply a write-ahead log to any file that has
-- its name, so this is how a campaign file tells its own log from another's.
CREATE TABLE commits (
    lineage TEXT NOT NULL,  -- random, and shared only with copies of this campaign
    count INTEGER NOT NULL,
    log_salt BLOB NOT NULL,  -- changes whenever SQLite starts the log afresh
    log_base INTEGER NOT NULL  -- the log fits a file that holds at least this many commits
) STRICT;
INSERT INTO commits VALUES (hex(randomblob(8)), 0, x'', 0);

-- A browser's cookie holds a secret and this table only its hash, so a copy of the file lets nobody in.
CREATE TABLE sign_ins (
    secret_hash TEXT PRIMARY KEY,
    name TEXT NOT NULL REFERENCES people,
    generation INTEGER NOT NULL,  -- it counts while this equals the person's
    expires_at REAL NOT NULL,
    is_ticket INTEGER NOT NULL  -- a ticket is no cookie, but can be exchanged for one, once
) STRICT, WITHOUT ROWID;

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

-- A team may restore only a run that it withdrew itself.
ALTER TABLE run_rows ADD COLUMN withdrawn_by_team INTEGER NOT NULL DEFAULT 0;
-- The team that the run was added for, which stays when the coordinator edits `team`.
ALTER TABLE run_rows ADD COLUMN added_for TEXT;
-- Whether it came through a team's link, so that the coordinator never saw it checked.
ALTER TABLE run_rows ADD COLUMN sent_by_team INTEGER NOT NULL DEFAULT 0;
-- JSON: what the checker said of its file when it was added.
ALTER TABLE run_rows ADD COLUMN warnings TEXT NOT NULL DEFAULT '[]';
UPDATE run_rows SET added_for = team, sent_by_team = coalesce(
    instr(name, replace(replace(team, '%', '%25'), '/', '%2F') || '/') = 1, 0);

-- Whether its documents may have been chosen by what the runs retrieved, which teams must not learn.
ALTER TABLE imports ADD COLUMN follows_runs INTEGER NOT NULL DEFAULT 0;
UPDATE imports SET follows_runs = 1 WHERE new_documents
    AND (id > (SELECT min(import_id) FROM run_rows)
        OR finished_at > (SELECT min(created_at) FROM pool_steps));

-- The time that an imported row's file gave, or that of the import if it gave none. It differs from
-- `made_at` where the file's clock was ahead. NULL for the desk's rows, and for those of format 1.
ALTER TABLE judgment_rows ADD COLUMN stated_at REAL;

-- What tells a retried "later" from a second one: its id, or else that the pair has come round again.
ALTER TABLE queues ADD COLUMN later_id TEXT;
ALTER TABLE queues ADD COLUMN came_back INTEGER NOT NULL DEFAULT 0;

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

-- A revision is drawn at random. A count would repeat in a copy or a restored backup that went
-- on differently, and cached results go by it. The lineage tells format 1's counts apart.
CREATE INDEX topic_revisions ON topics (id, revision, stale) WHERE NOT dropped;

-- JSON: the digests of the runs that the step chose from. Format 1 did not record them, so there
-- they are those that had been added by then.
ALTER TABLE pool_steps ADD COLUMN run_digests TEXT NOT NULL DEFAULT '[]';
UPDATE pool_steps SET run_digests = (
    SELECT json_group_array(DISTINCT digest) FROM run_rows JOIN imports ON imports.id = import_id
    WHERE finished_at <= pool_steps.created_at
) WHERE strategy NOT IN ('file', 'audit');

-- The grades and "cannot judge" answers that were neither replaced nor taken back. A decision
-- replaces anybody's decision, and any other judgment its assessor's own in that round.
CREATE VIEW standing_judgments AS
    SELECT * FROM judgments AS one WHERE (grade IS NOT NULL OR cannot_judge != '') AND NOT EXISTS (
        SELECT 1 FROM judgments AS later
        WHERE later.topic_id = one.topic_id AND later.doc_id = one.doc_id
        AND (later.made_at, later.id) > (one.made_at, one.id)
        AND CASE WHEN 'adjudication' IN (one.purpose, later.purpose)
            THEN later.purpose = one.purpose
            ELSE later.assessor = one.assessor AND later.round = one.round END);
CREATE INDEX retractions ON judgment_rows (assessor) WHERE grade IS NULL AND cannot_judge = '';

-- How many standing judgments count for the pair, by people and by models.
ALTER TABLE pairs ADD COLUMN judgment_count INTEGER NOT NULL DEFAULT 0;
ALTER TABLE pairs ADD COLUMN label_count INTEGER NOT NULL DEFAULT 0;
UPDATE pairs SET judgment_count = by_people, label_count = by_models FROM (
    SELECT topic_id, doc_id, count(*) FILTER (WHERE NOT is_model) AS by_people,
        count(*) FILTER (WHERE is_model) AS by_models
    FROM standing_judgments CROSS JOIN people ON name = assessor
    WHERE NOT excluded OR purpose = 'adjudication' GROUP BY topic_id, doc_id) AS counted
WHERE counted.topic_id = pairs.topic_id AND counted.doc_id = pairs.doc_id;

-- What each pair adds to its topic's totals.
CREATE VIEW pair_counts AS
    SELECT topic_id, doc_id, pooled,
        pooled AND NOT missing AND (copy_of IS NULL OR grade >= 0) AS finished,
        missing, grade IS NOT NULL AS graded, disputed, unjudgeable, waiting AND missing AS waiting,
        missing > 0 AS unfinished, judgment_count AS judgments, label_count AS model_labels
    FROM pairs;
-- Written together with the pairs. A topic that has none may have no row.
CREATE TABLE topic_totals (
    topic_id TEXT PRIMARY KEY,
    pooled INTEGER NOT NULL,
    finished INTEGER NOT NULL,
    missing INTEGER NOT NULL,
    graded INTEGER NOT NULL,
    disputed INTEGER NOT NULL,
    unjudgeable INTEGER NOT NULL,
    waiting INTEGER NOT NULL,
    unfinished INTEGER NOT NULL,
    judgments INTEGER NOT NULL,
    model_labels INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO topic_totals
    SELECT topic_id, sum(pooled), coalesce(sum(finished), 0), sum(missing), sum(graded),
        sum(disputed), sum(unjudgeable), sum(waiting), sum(unfinished), sum(judgments),
        sum(model_labels)
    FROM pair_counts GROUP BY topic_id;
CREATE TRIGGER totals_go_with_their_topic AFTER DELETE ON topics
    BEGIN DELETE FROM topic_totals WHERE topic_id = old.id; END;
-- Relevant pairs are counted here instead, since the threshold can change while the pairs do not.
CREATE INDEX positive_pairs ON pairs (topic_id, grade) WHERE grade > 0;
-- A topic's `dropped` comes after its text, which can be long, and would have to be read first.
CREATE INDEX dropped_topics ON topics (id) WHERE dropped;
-- By these, an assessor's next topic is found without walking past all the others.
CREATE INDEX open_topics ON topic_totals (topic_id) WHERE missing;
CREATE INDEX owned_topics ON topics (id, owner) WHERE owner IS NOT NULL;
CREATE INDEX assignments_by_assessor ON assignments (assessor);
-- The pace of judging is taken from these, which may be few among millions of imported ones.
CREATE INDEX timed_judgments ON judgment_rows (id) WHERE seconds > 0;

-- For each topic with budget left, how many pairs the adaptive steps have yet to choose.
CREATE VIEW pairs_to_come AS
    SELECT topic_id, max(to_come) AS to_come FROM unspent GROUP BY topic_id;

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

-- How a fetched run's engine was asked, with no secret. NULL for a run that came from a file.
ALTER TABLE run_rows ADD COLUMN fetched_from TEXT;

-- A pair is in its topic's round, or in this one if it is higher: it was reopened by itself.
CREATE TABLE pair_rounds (
    topic_id TEXT NOT NULL,
    doc_id TEXT NOT NULL,
    round INTEGER NOT NULL,
    PRIMARY KEY (topic_id, doc_id)
) STRICT, WITHOUT ROWID;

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

-- How a step that judges until a verdict settles stood at its last forecast. NULL for other steps.
ALTER TABLE pool_steps ADD COLUMN progress TEXT;
ALTER TABLE pool_steps ADD COLUMN to_go INTEGER;  -- about how many more judgments it will take

-- The first standing pick by which such a step asks for the pair. It does not count as `picked`.
ALTER TABLE pairs ADD COLUMN shortlisted INTEGER;
CREATE INDEX shortlisted_pairs ON pairs (shortlisted, position) WHERE shortlisted AND missing;

-- Practice is kept apart from the judgments, so that no qrels or agreement figure can read it.
CREATE TABLE practice_pairs (
    topic_id TEXT NOT NULL REFERENCES topics,
    doc_id TEXT NOT NULL,
    grade INTEGER NOT NULL,
    explanation TEXT NOT NULL,
    PRIMARY KEY (topic_id, doc_id)
) STRICT;
ALTER TABLE campaign ADD COLUMN pass_mark INTEGER NOT NULL DEFAULT 0;  -- in percent

CREATE TABLE trainees (
    name TEXT PRIMARY KEY REFERENCES people,
    attempt INTEGER NOT NULL DEFAULT 1,
    repeats INTEGER NOT NULL DEFAULT 0,  -- no pair was new to them, so the attempt has them all
    outcome TEXT CHECK (outcome IN ('passed', 'failed', 'let in'))
) STRICT;

-- Each row means that the assessor has been shown the answer, so it outlasts its practice pair.
CREATE TABLE practice_answers (
    assessor TEXT NOT NULL REFERENCES trainees,
    topic_id TEXT NOT NULL,
    doc_id TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    grade INTEGER NOT NULL,
    expected INTEGER NOT NULL,
    digest BLOB,  -- of the text that they saw
    PRIMARY KEY (assessor, topic_id, doc_id, attempt)
) STRICT, WITHOUT ROWID;

-- Those who get no work until they are through practice. Nobody who was ever given a pair is one.
CREATE VIEW newcomers AS
    SELECT name FROM people WHERE role = 'assessor' AND NOT is_model AND NOT excluded
    AND EXISTS (SELECT 1 FROM practice_pairs)
    AND NOT EXISTS (SELECT 1 FROM trainees WHERE name = people.name AND outcome != 'failed')
    AND NOT EXISTS (SELECT 1 FROM queues WHERE assessor = name)
    AND NOT EXISTS (SELECT 1 FROM judgments WHERE assessor = name)
    AND NOT EXISTS (SELECT 1 FROM recalled WHERE assessor = name);

CREATE INDEX practice_answers_by_topic ON practice_answers (topic_id, doc_id);

-- The pairs whose grade practice has given away to an assessor, who is never asked for them.
CREATE VIEW revealed_pairs AS
    SELECT assessor, alike.topic_id, alike.doc_id FROM practice_answers AS seen
    CROSS JOIN pairs AS alike ON alike.topic_id = seen.topic_id AND (
        alike.doc_id = seen.doc_id OR alike.digest = seen.digest OR alike.digest = (
            SELECT digest FROM pairs WHERE topic_id = seen.topic_id AND doc_id = seen.doc_id)
        OR alike.doc_id IN (
            SELECT twin.doc_id FROM near_copies AS own
            CROSS JOIN near_copies AS twin USING (topic_id, group_id)
            WHERE own.topic_id = seen.topic_id AND own.doc_id = seen.doc_id));

-- The id of the last judgment whose note this coordinator has marked as read.
ALTER TABLE people ADD COLUMN notes_read INTEGER NOT NULL DEFAULT 0;
CREATE INDEX judgments_with_notes ON judgment_rows (assessor, id) WHERE note != '';

-- Format 1 reopened a decision even where the grades had ended up as they were.
UPDATE topics SET stale = 1 WHERE id IN (
    SELECT topic_id FROM pairs JOIN judgment_rows USING (topic_id, doc_id)
    WHERE disputed AND purpose = 'adjudication');

-- The documents that have a near-copy in their topic. Derived, and only as new as its last search.
CREATE TABLE near_copies (
    topic_id TEXT NOT NULL,
    doc_id TEXT NOT NULL,
    group_id TEXT NOT NULL,  -- the first of the documents that near-copies link together
    PRIMARY KEY (topic_id, doc_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX near_copies_by_group ON near_copies (topic_id, group_id);
CREATE TABLE near_copy_searches (
    topic_id TEXT PRIMARY KEY,
    revision INTEGER NOT NULL,
    fingerprint BLOB NOT NULL  -- of the texts, since every judgment changes the revision too
) STRICT, WITHOUT ROWID;

-- Imported classes, whose documents share a grade in every topic as identical ones do.
CREATE TABLE class_rows (
    doc_id TEXT NOT NULL,
    import_id INTEGER NOT NULL REFERENCES imports,
    class TEXT NOT NULL,
    PRIMARY KEY (doc_id, import_id)
) STRICT;
CREATE INDEX classes_by_import ON class_rows (import_id);
-- Written by such an import's last commit, so that nobody need count millions of rows.
CREATE TABLE class_imports (
    import_id INTEGER PRIMARY KEY REFERENCES imports,
    digest BLOB NOT NULL,
    size INTEGER NOT NULL,
    example TEXT NOT NULL
) STRICT;

-- The near-copies that the coordinator has accepted as a class, in one topic.
CREATE TABLE accepted_copies (
    topic_id TEXT NOT NULL,
    doc_id TEXT NOT NULL,
    class TEXT NOT NULL,
    digest BLOB NOT NULL,  -- a document leaves the class when its text is replaced
    PRIMARY KEY (topic_id, doc_id)
) STRICT, WITHOUT ROWID;

-- Topics that are stale, though too many to have been marked in the commit that made them so.
CREATE TABLE pending_marks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    cause TEXT NOT NULL,
    import_id INTEGER,
    topic_ids TEXT  -- JSON; NULL for all
) STRICT;
CREATE INDEX topics_without_text ON topics (id) WHERE title IS NULL;

-- Set while a large step is written in batches. Until then it is withdrawn, and is not listed.
ALTER TABLE pool_steps ADD COLUMN import_id INTEGER REFERENCES imports;

-- A release's topics are written in batches too, and its own row in the last commit.
CREATE TABLE release_topic_rows (
    release TEXT NOT NULL,
    topic_id TEXT NOT NULL,
    import_id INTEGER REFERENCES imports,  -- NULL for those of format 1
    owner TEXT,
    grades TEXT NOT NULL,  -- JSON: by document
    sources TEXT NOT NULL,  -- JSON: by document, the ids of the judgments that made its grade
    UNIQUE (release, topic_id, import_id)
) STRICT;
INSERT INTO release_topic_rows
    SELECT release, topic_id, NULL, owner, grades, sources FROM release_topics;
DROP TABLE release_topics;
CREATE VIEW release_topics AS
    SELECT release, topic_id, owner, grades, sources
    FROM release_topic_rows LEFT JOIN imports ON imports.id = import_id
    WHERE import_id IS NULL OR finished_at IS NOT NULL;
CREATE TRIGGER release_topics_never_change BEFORE UPDATE ON release_topic_rows
    BEGIN SELECT RAISE(ABORT, 'a release never changes'); END;
CREATE TRIGGER release_topics_never_go BEFORE DELETE ON release_topic_rows
    WHEN NOT EXISTS (SELECT 1 FROM imports WHERE id = old.import_id AND abandoned)
    BEGIN SELECT RAISE(ABORT, 'a release never changes'); END;
CREATE TRIGGER release_topics_are_sealed BEFORE INSERT ON release_topic_rows
    WHEN EXISTS (SELECT 1 FROM releases WHERE name = new.release)
    BEGIN SELECT RAISE(ABORT, 'a release never changes'); END;

-- JSON: the job's name as a message, to be worded for each reader.
ALTER TABLE jobs ADD COLUMN title TEXT;
UPDATE jobs SET title = json_quote(name);
