CREATE TABLE tenants (
    name text COLLATE "C" PRIMARY KEY,
    limits text NOT NULL DEFAULT '{}',
    settings bigint NOT NULL DEFAULT 0
);

CREATE TABLE api_keys (
    id text COLLATE "C" PRIMARY KEY,
    tenant text COLLATE "C" NOT NULL,
    hash bytea NOT NULL,
    created float8 NOT NULL,
    revoked float8,
    terms text NOT NULL
);

CREATE TABLE credentials (
    tenant text COLLATE "C" NOT NULL,
    upstream text COLLATE "C" NOT NULL,
    sealed bytea NOT NULL,
    changed float8 NOT NULL,
    PRIMARY KEY (tenant, upstream)
);

CREATE TABLE provider_ids (
    scope bigint NOT NULL,
    hash bytea NOT NULL,
    PRIMARY KEY (scope, hash)
);

CREATE TABLE allowances (
    subject text COLLATE "C" PRIMARY KEY,
    requests bigint NOT NULL DEFAULT 0,
    day text COLLATE "C" NOT NULL DEFAULT '',
    day_tokens bigint NOT NULL DEFAULT 0,
    month text COLLATE "C" NOT NULL DEFAULT '',
    month_tokens bigint NOT NULL DEFAULT 0
);

CREATE TABLE admissions (
    subject text COLLATE "C" NOT NULL,
    number bigint NOT NULL,
    time float8 NOT NULL,
    PRIMARY KEY (subject, number)
);

CREATE TABLE reservations (
    subject text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    tokens bigint NOT NULL,
    expires float8 NOT NULL,
    PRIMARY KEY (subject, id)
);

CREATE TABLE live_settings (
    tenant text COLLATE "C" NOT NULL,
    name bytea NOT NULL,
    body text NOT NULL,
    PRIMARY KEY (tenant, name)
);
