-- All but `proposals` is derived from the receipts, and holds no more than they do.

-- One row. Receipts up to `through` have been read. `round` rises with each batch, so that one worker counts it.
CREATE TABLE counting (
    round INTEGER NOT NULL,
    through INTEGER NOT NULL
);
INSERT INTO counting VALUES (0, 0);

-- Numbers that were passed before their receipts could be seen. They may still be committed.
CREATE TABLE counting_gaps (
    low INTEGER PRIMARY KEY,
    high INTEGER NOT NULL,
    noticed INTEGER NOT NULL
);

-- What requests are looked up by. `number` is the receipt's.
CREATE TABLE counted_requests (
    number INTEGER PRIMARY KEY,
    scope INTEGER NOT NULL,
    time INTEGER NOT NULL,
    conversation TEXT NOT NULL,
    model TEXT NOT NULL,
    caller TEXT NOT NULL,
    gate TEXT NOT NULL,
    marks INTEGER NOT NULL
);
CREATE INDEX counted_requests_by_conversation ON counted_requests (conversation, number);

-- Sums over the `grain` seconds from `start`. Scope 0 is all of the tenant's. Money is in units of 1e-10 dollars.
CREATE TABLE request_sums (
    tenant TEXT NOT NULL,
    grain INTEGER NOT NULL,
    scope INTEGER NOT NULL,
    start INTEGER NOT NULL,
    model TEXT NOT NULL,
    caller TEXT NOT NULL,
    requests INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    folds INTEGER NOT NULL,
    priced INTEGER NOT NULL,
    spent INTEGER NOT NULL,
    gained INTEGER NOT NULL,
    lost INTEGER NOT NULL,
    shadowed INTEGER NOT NULL,
    original INTEGER NOT NULL,
    shed INTEGER NOT NULL,
    added INTEGER NOT NULL,
    prompt INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    PRIMARY KEY (tenant, grain, scope, start, model, caller)
) WITHOUT ROWID;

-- The same for how often each gate reason, and each band of added latency, occurred.
CREATE TABLE request_counts (
    tenant TEXT NOT NULL,
    grain INTEGER NOT NULL,
    scope INTEGER NOT NULL,
    start INTEGER NOT NULL,
    model TEXT NOT NULL,
    caller TEXT NOT NULL,
    word TEXT NOT NULL,
    times INTEGER NOT NULL,
    PRIMARY KEY (tenant, grain, scope, start, model, caller, word)
) WITHOUT ROWID;

-- What the user decided of an assistant's reply. `note` is the source that confirms it.
CREATE TABLE proposals (
    scope INTEGER NOT NULL,
    source TEXT NOT NULL,
    state TEXT NOT NULL,
    note TEXT NOT NULL,
    PRIMARY KEY (scope, source)
) WITHOUT ROWID;

CREATE INDEX sources_saved ON sources (scope, number, status, forget_after) WHERE lane = 'explicit';
