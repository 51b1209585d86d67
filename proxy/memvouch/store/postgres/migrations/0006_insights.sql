CREATE TABLE counting (
    round bigint NOT NULL,
    through bigint NOT NULL
);
INSERT INTO counting VALUES (0, 0);

CREATE TABLE counting_gaps (
    low bigint PRIMARY KEY,
    high bigint NOT NULL,
    noticed bigint NOT NULL
);

CREATE TABLE counted_requests (
    number bigint PRIMARY KEY,
    scope bigint NOT NULL,
    time bigint NOT NULL,
    conversation text COLLATE "C" NOT NULL,
    model text COLLATE "C" NOT NULL,
    caller text COLLATE "C" NOT NULL,
    gate text COLLATE "C" NOT NULL,
    marks bigint NOT NULL
);
CREATE INDEX counted_requests_by_conversation ON counted_requests (conversation, number);

CREATE TABLE request_sums (
    tenant text COLLATE "C" NOT NULL,
    grain bigint NOT NULL,
    scope bigint NOT NULL,
    start bigint NOT NULL,
    model text COLLATE "C" NOT NULL,
    caller text COLLATE "C" NOT NULL,
    requests bigint NOT NULL,
    failed bigint NOT NULL,
    folds bigint NOT NULL,
    priced bigint NOT NULL,
    spent bigint NOT NULL,
    gained bigint NOT NULL,
    lost bigint NOT NULL,
    shadowed bigint NOT NULL,
    original bigint NOT NULL,
    shed bigint NOT NULL,
    added bigint NOT NULL,
    prompt bigint NOT NULL,
    cached bigint NOT NULL,
    PRIMARY KEY (tenant, grain, scope, start, model, caller)
);

CREATE TABLE request_counts (
    tenant text COLLATE "C" NOT NULL,
    grain bigint NOT NULL,
    scope bigint NOT NULL,
    start bigint NOT NULL,
    model text COLLATE "C" NOT NULL,
    caller text COLLATE "C" NOT NULL,
    word text COLLATE "C" NOT NULL,
    times bigint NOT NULL,
    PRIMARY KEY (tenant, grain, scope, start, model, caller, word)
);

CREATE TABLE proposals (
    scope bigint NOT NULL,
    source text COLLATE "C" NOT NULL,
    state text COLLATE "C" NOT NULL,
    note text COLLATE "C" NOT NULL,
    PRIMARY KEY (scope, source)
);

CREATE INDEX sources_saved ON sources (scope, number, status, forget_after) WHERE lane = 'explicit';
