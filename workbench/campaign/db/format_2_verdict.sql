-- How a step that judges until a verdict settles stood at its last forecast. NULL for other steps.
ALTER TABLE pool_steps ADD COLUMN progress TEXT;
ALTER TABLE pool_steps ADD COLUMN to_go INTEGER;  -- about how many more judgments it will take

-- The first standing pick by which such a step asks for the pair. It does not count as `picked`.
ALTER TABLE pairs ADD COLUMN shortlisted INTEGER;
CREATE INDEX shortlisted_pairs ON pairs (shortlisted, position) WHERE shortlisted AND missing;
