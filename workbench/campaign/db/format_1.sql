-- The first format of a campaign file. Times are seconds since 1970, UTC.

CREATE TABLE campaign (
    secret_key TEXT NOT NULL,
    settings TEXT NOT NULL  -- JSON
) STRICT;

CREATE TABLE people (
    name TEXT PRIMARY KEY,
    role TEXT NOT NULL CHECK (role IN ('assessor', 'coordinator', 'team')),
    is_model INTEGER NOT NULL DEFAULT 0,
    excluded INTEGER NOT NULL DEFAULT 0,
    invitation_hash TEXT UNIQUE,
    console_hash TEXT UNIQUE,  -- of the link that the server last printed
    generation INTEGER NOT NULL DEFAULT 0,  -- raising it ends every open sign-in
    guidelines_read TEXT NOT NULL DEFAULT ''
) STRICT;

-- A long import commits in batches. Readers see its rows once `finished_at` is set.
CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    active_at REAL NOT NULL,
    finished_at REAL,
    abandoned INTEGER NOT NULL DEFAULT 0,
    new_documents INTEGER NOT NULL DEFAULT 0  -- set by the last commit; saves counting millions
) STRICT;

CREATE TABLE topics (
    id TEXT PRIMARY KEY,
    title TEXT,  -- NULL while only the id is known
    fields TEXT NOT NULL DEFAULT '{}',
    owner TEXT REFERENCES people,
    round INTEGER NOT NULL DEFAULT 1,
    dropped INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL DEFAULT 0,  -- rises whenever its pairs may have changed
    stale INTEGER NOT NULL DEFAULT 0  -- not 0 while its pairs wait to be derived again
) STRICT;
CREATE INDEX stale_topics ON topics (id) WHERE stale;
CREATE INDEX topics_with_text ON topics (id) WHERE title IS NOT NULL;

CREATE TABLE document_rows (
    id TEXT NOT NULL,
    import_id INTEGER NOT NULL REFERENCES imports,
    digest BLOB,  -- of every shown field; NULL when there is nothing to show
    title TEXT NOT NULL,
    url TEXT NOT NULL,
    fields TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (id, import_id)
) STRICT;
CREATE INDEX documents_by_import ON document_rows (import_id);
-- Where an id was replaced, its row with the highest import_id counts.
CREATE VIEW documents AS
    SELECT document_rows.* FROM document_rows JOIN imports ON imports.id = import_id
    WHERE finished_at IS NOT NULL;

CREATE TABLE run_rows (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    import_id INTEGER NOT NULL REFERENCES imports,
    name TEXT UNIQUE,  -- given by the import's last commit
    tag TEXT,
    file TEXT NOT NULL,
    team TEXT,
    priority INTEGER,
    withdrawn INTEGER NOT NULL DEFAULT 0,
    digest TEXT NOT NULL,
    results INTEGER NOT NULL,
    sizes TEXT NOT NULL  -- JSON: each topic's number of results, in stored order
) STRICT;
CREATE VIEW runs AS SELECT * FROM run_rows WHERE name IS NOT NULL;

-- A run's results in ranking order, packed, in parts that are quick to commit.
CREATE TABLE run_parts (
    run_id INTEGER NOT NULL REFERENCES run_rows ON DELETE CASCADE,
    part INTEGER NOT NULL,
    documents BLOB NOT NULL,  -- UTF-8, a NUL after each id
    scores BLOB NOT NULL,  -- little-endian float64
    PRIMARY KEY (run_id, part)
) STRICT;

CREATE TABLE pool_steps (
    id INTEGER PRIMARY KEY,
    strategy TEXT NOT NULL,
    settings TEXT NOT NULL,  -- JSON: depth, budget and so on
    results_in INTEGER,
    created_at REAL NOT NULL,
    withdrawn INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Documents that a step chose for one topic, for one reason. Steps may overlap.
CREATE TABLE picks (
    id INTEGER PRIMARY KEY,
    step_id INTEGER NOT NULL REFERENCES pool_steps,
    topic_id TEXT NOT NULL REFERENCES topics,
    reason TEXT NOT NULL,
    tier INTEGER NOT NULL,  -- lower tiers are judged first
    stratum INTEGER,
    probability REAL,
    undrawn TEXT NOT NULL,  -- JSON: the rest of a sample's stratum
    documents TEXT NOT NULL  -- JSON
) STRICT;
CREATE INDEX picks_by_topic ON picks (topic_id);

CREATE TABLE known_grades (
    topic_id TEXT NOT NULL REFERENCES topics,
    doc_id TEXT NOT NULL,
    grade INTEGER NOT NULL,
    PRIMARY KEY (topic_id, doc_id)
) STRICT, WITHOUT ROWID;

-- An import adds its topics and people in its last commit, so those are not foreign keys.
CREATE TABLE judgment_rows (
    id INTEGER PRIMARY KEY,
    topic_id TEXT NOT NULL,
    doc_id TEXT NOT NULL,
    grade INTEGER,
    assessor TEXT NOT NULL,
    made_at REAL NOT NULL,
    note TEXT NOT NULL,
    evidence TEXT NOT NULL,
    cannot_judge TEXT NOT NULL,
    seconds REAL,
    purpose TEXT NOT NULL,
    round INTEGER NOT NULL,
    client_id TEXT,
    import_id INTEGER REFERENCES imports
) STRICT;
CREATE INDEX judgments_by_pair ON judgment_rows (topic_id, doc_id);
CREATE INDEX judgments_by_assessor ON judgment_rows (assessor, topic_id, made_at);
CREATE UNIQUE INDEX judgments_by_client_id ON judgment_rows (assessor, client_id)
    WHERE client_id IS NOT NULL;
CREATE VIEW judgments AS
    SELECT judgment_rows.* FROM judgment_rows LEFT JOIN imports ON imports.id = import_id
    WHERE import_id IS NULL OR finished_at IS NOT NULL;
CREATE TRIGGER judgments_never_change BEFORE UPDATE ON judgment_rows
    BEGIN SELECT RAISE(ABORT, 'judgments are appended, never changed'); END;
CREATE TRIGGER judgments_never_go BEFORE DELETE ON judgment_rows
    WHEN NOT EXISTS (SELECT 1 FROM imports WHERE id = old.import_id AND abandoned)
    BEGIN SELECT RAISE(ABORT, 'judgments are appended, never deleted'); END;

-- Derived wholly from the tables above, and written only by pairs.py.
CREATE TABLE pairs (
    topic_id TEXT NOT NULL REFERENCES topics,
    doc_id TEXT NOT NULL,
    pick_id INTEGER,  -- why it entered the pool
    picked INTEGER NOT NULL,  -- by a step that still stands
    position REAL NOT NULL,  -- the order of judging
    digest BLOB,
    known_grade INTEGER,
    pooled INTEGER NOT NULL,
    waiting INTEGER NOT NULL,  -- for its topic's or its document's text
    copy_of TEXT,  -- the identical document whose grade it carries
    missing INTEGER NOT NULL,  -- judgments that it still needs
    wants_second_opinion INTEGER NOT NULL,
    graded_by TEXT NOT NULL,  -- who has answered in this round, each name between tabs
    checked_by TEXT NOT NULL,  -- the same for second opinions and checks
    grade INTEGER,  -- under the default rule
    disputed INTEGER NOT NULL,
    unjudgeable INTEGER NOT NULL,  -- has a "cannot judge" and no grade
    PRIMARY KEY (topic_id, doc_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX open_pairs ON pairs (topic_id, position) WHERE missing AND NOT waiting;
CREATE INDEX second_opinion_pairs ON pairs (topic_id, position) WHERE wants_second_opinion;
CREATE INDEX known_pairs ON pairs (topic_id, position) WHERE known_grade IS NOT NULL;
CREATE INDEX disputed_pairs ON pairs (topic_id) WHERE disputed;
CREATE INDEX identical_pairs ON pairs (topic_id, digest);
CREATE VIEW live_pairs AS
    SELECT pairs.* FROM topics CROSS JOIN pairs ON topic_id = topics.id WHERE NOT dropped;

-- Who works on which topic. A topic has as many places as the overlap.
CREATE TABLE assignments (
    topic_id TEXT NOT NULL REFERENCES topics,
    assessor TEXT NOT NULL REFERENCES people,
    assigned_at REAL NOT NULL,
    given_back INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (topic_id, assessor)
) STRICT, WITHOUT ROWID;

-- The pairs handed to each assessor and not yet judged.
CREATE TABLE queues (
    assessor TEXT NOT NULL REFERENCES people,
    topic_id TEXT NOT NULL,
    doc_id TEXT NOT NULL,
    purpose TEXT NOT NULL,
    turn INTEGER NOT NULL,
    put_off INTEGER NOT NULL DEFAULT 0,  -- how often the assessor has said "later"
    handed_at REAL NOT NULL,
    PRIMARY KEY (topic_id, doc_id, assessor),
    FOREIGN KEY (topic_id, doc_id) REFERENCES pairs
) STRICT, WITHOUT ROWID;
CREATE INDEX queues_by_assessor ON queues (assessor);

CREATE TABLE notepads (
    assessor TEXT NOT NULL REFERENCES people,
    topic_id TEXT NOT NULL REFERENCES topics,
    text TEXT NOT NULL,
    words TEXT NOT NULL,  -- to highlight
    PRIMARY KEY (assessor, topic_id)
) STRICT;

-- What an adaptive step would pick next in a topic, as of its last fit.
CREATE TABLE reserves (
    topic_id TEXT NOT NULL REFERENCES topics,
    step_id INTEGER NOT NULL REFERENCES pool_steps,
    goal INTEGER NOT NULL,  -- the topic's pool size once the budget is spent
    choices TEXT NOT NULL,  -- JSON: [document, reason], best first; some may be pooled by now
    PRIMARY KEY (topic_id, step_id)
) STRICT;
CREATE VIEW unspent AS
    SELECT reserves.*, goal - (
        SELECT count(*) FROM pairs WHERE pairs.topic_id = reserves.topic_id AND pooled
    ) AS to_come
    FROM reserves
    CROSS JOIN pool_steps ON pool_steps.id = step_id CROSS JOIN topics ON topics.id = topic_id
    WHERE NOT withdrawn AND NOT dropped AND to_come > 0;

-- Long work started from a page. `outcome` stays NULL if the server stops first.
CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    origin TEXT NOT NULL,
    started_at REAL NOT NULL,
    outcome TEXT,
    report TEXT NOT NULL DEFAULT '[]'  -- JSON
) STRICT;

-- A grade that an identical document carried in the campaign whose judgments were imported.
CREATE TABLE imported_copies (
    topic_id TEXT NOT NULL REFERENCES topics,
    doc_id TEXT NOT NULL,
    copy_of TEXT NOT NULL,
    PRIMARY KEY (topic_id, doc_id)
) STRICT, WITHOUT ROWID;
-- It stands until this campaign has something of its own to say about the pair.
CREATE VIEW standing_imported_copies AS
    SELECT * FROM imported_copies AS copy WHERE NOT EXISTS (
        SELECT 1 FROM pairs WHERE topic_id = copy.topic_id AND doc_id = copy.doc_id
        AND (grade IS NOT NULL OR unjudgeable OR pairs.copy_of IS NOT NULL));

CREATE TABLE releases (
    name TEXT PRIMARY KEY,
    created_at REAL NOT NULL,
    rule TEXT NOT NULL,
    with_models INTEGER NOT NULL,
    scale TEXT NOT NULL,  -- JSON
    seed INTEGER NOT NULL,
    checksum TEXT NOT NULL,
    topics INTEGER NOT NULL,
    pairs INTEGER NOT NULL,
    relevant INTEGER NOT NULL,
    unfinished TEXT NOT NULL,  -- JSON: the topics with work or disputes open, left out or not
    last_judgment INTEGER NOT NULL
) STRICT;

-- Written before their release's own row, which seals them.
CREATE TABLE release_topics (
    release TEXT NOT NULL REFERENCES releases DEFERRABLE INITIALLY DEFERRED,
    topic_id TEXT NOT NULL,
    owner TEXT,
    grades TEXT NOT NULL,  -- JSON: by document
    sources TEXT NOT NULL,  -- JSON: by document, the ids of the judgments that made its grade
    PRIMARY KEY (release, topic_id)
) STRICT;
CREATE TRIGGER releases_never_change BEFORE UPDATE ON releases
    BEGIN SELECT RAISE(ABORT, 'a release never changes'); END;
CREATE TRIGGER releases_never_go BEFORE DELETE ON releases
    BEGIN SELECT RAISE(ABORT, 'a release never changes'); END;
CREATE TRIGGER releases_are_never_replaced BEFORE INSERT ON releases
    WHEN EXISTS (SELECT 1 FROM releases WHERE name = new.name)
    BEGIN SELECT RAISE(ABORT, 'a release never changes'); END;
CREATE TRIGGER release_topics_never_change BEFORE UPDATE ON release_topics
    BEGIN SELECT RAISE(ABORT, 'a release never changes'); END;
CREATE TRIGGER release_topics_never_go BEFORE DELETE ON release_topics
    BEGIN SELECT RAISE(ABORT, 'a release never changes'); END;
CREATE TRIGGER release_topics_are_sealed BEFORE INSERT ON release_topics
    WHEN EXISTS (SELECT 1 FROM releases WHERE name = new.release)
    BEGIN SELECT RAISE(ABORT, 'a release never changes'); END;

-- The releases that teams can see.
CREATE TABLE publications (
    release TEXT PRIMARY KEY REFERENCES releases
) STRICT;

-- Pairs taken out of a queue unanswered, so that an answer on its way keeps its purpose.
CREATE TABLE recalled (
    topic_id TEXT NOT NULL,
    doc_id TEXT NOT NULL,
    assessor TEXT NOT NULL,
    purpose TEXT NOT NULL,
    PRIMARY KEY (topic_id, doc_id, assessor)
) STRICT, WITHOUT ROWID;
