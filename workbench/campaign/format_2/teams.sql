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
