-- A browser's cookie holds a secret and this table only its hash, so a copy of the file lets nobody in.
CREATE TABLE sign_ins (
    secret_hash TEXT PRIMARY KEY,
    name TEXT NOT NULL REFERENCES people,
    generation INTEGER NOT NULL,  -- it counts while this equals the person's
    expires_at REAL NOT NULL,
    is_ticket INTEGER NOT NULL  -- a ticket is no cookie, but can be exchanged for one, once
) STRICT, WITHOUT ROWID;
