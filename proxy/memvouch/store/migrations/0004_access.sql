-- `limits` is JSON. `settings` rises with every change to the tenant's rows in `live_settings`.
CREATE TABLE tenants (
    name TEXT PRIMARY KEY,
    limits TEXT NOT NULL DEFAULT '{}',
    settings INTEGER NOT NULL DEFAULT 0
);

-- `hash` is the SHA-256 of the key, and `terms` the JSON of what it may do. A revoked key keeps its row.
CREATE TABLE api_keys (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    hash BLOB NOT NULL,
    created REAL NOT NULL,
    revoked REAL,
    terms TEXT NOT NULL
);

-- Providers' keys, encrypted under the master key.
CREATE TABLE credentials (
    tenant TEXT NOT NULL,
    upstream TEXT NOT NULL,
    sealed BLOB NOT NULL,
    changed REAL NOT NULL,
    PRIMARY KEY (tenant, upstream)
);

-- Keyed hashes of the ids that a provider has given out under a hosted credential.
CREATE TABLE provider_ids (
    scope INTEGER NOT NULL,
    hash BLOB NOT NULL,
    PRIMARY KEY (scope, hash)
);

-- What a key or a tenant has used: requests in all, and tokens in the day and the month that are named.
CREATE TABLE allowances (
    subject TEXT PRIMARY KEY,
    requests INTEGER NOT NULL DEFAULT 0,
    day TEXT NOT NULL DEFAULT '',
    day_tokens INTEGER NOT NULL DEFAULT 0,
    month TEXT NOT NULL DEFAULT '',
    month_tokens INTEGER NOT NULL DEFAULT 0
);

-- When each of a subject's latest requests was let in.
CREATE TABLE admissions (
    subject TEXT NOT NULL,
    number INTEGER NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (subject, number)
);

-- Tokens set aside for requests that are under way. Their process renews them, so those of a dead one lapse.
CREATE TABLE reservations (
    subject TEXT NOT NULL,
    id TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    expires REAL NOT NULL,
    PRIMARY KEY (subject, id)
);

-- Settings that were changed while serving, as JSON. `name` is the partition's.
CREATE TABLE live_settings (
    tenant TEXT NOT NULL,
    name BLOB NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tenant, name)
);
