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

-- How many of them count for the pair, by people and by models.
ALTER TABLE pairs ADD COLUMN judgment_count INTEGER NOT NULL DEFAULT 0;
ALTER TABLE pairs ADD COLUMN label_count INTEGER NOT NULL DEFAULT 0;
UPDATE pairs SET (judgment_count, label_count) = (
    SELECT count(*) FILTER (WHERE NOT is_model), count(*) FILTER (WHERE is_model)
    FROM standing_judgments AS one CROSS JOIN people ON name = assessor
    WHERE one.topic_id = pairs.topic_id AND one.doc_id = pairs.doc_id
    AND (NOT excluded OR purpose = 'adjudication'));

-- For each topic with budget left, how many pairs the adaptive steps have yet to choose.
CREATE VIEW pairs_to_come AS
    SELECT topic_id, max(to_come) AS to_come FROM unspent GROUP BY topic_id;
