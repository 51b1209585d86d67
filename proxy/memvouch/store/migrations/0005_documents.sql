-- Neither table holds content. A document's name, title and metadata are in `head`, a row of `sources`, where erasure
-- reaches them. `name_key` is a salted hash of the name, and `fingerprint` a keyed one of the upload.
-- `version` is the one that can be read. Only whoever holds `ticket`, the highest number given out, may write the next.
CREATE TABLE documents (
    scope INTEGER NOT NULL,
    id TEXT NOT NULL,
    generation INTEGER NOT NULL,
    name_key BLOB NOT NULL,
    head TEXT NOT NULL,
    fingerprint BLOB NOT NULL,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    media_type TEXT NOT NULL,
    size INTEGER NOT NULL,
    authority TEXT NOT NULL,
    private_to TEXT NOT NULL,
    observed_at REAL NOT NULL,
    created_at REAL NOT NULL,
    updated_at REAL NOT NULL,
    version INTEGER NOT NULL,
    ticket INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    leased_until REAL NOT NULL,
    PRIMARY KEY (scope, id),
    UNIQUE (name_key, scope)
);
CREATE INDEX documents_by_id ON documents (id);
CREATE INDEX documents_waiting ON documents (leased_until) WHERE status IN ('queued', 'extracting', 'deleting');

-- Every source that a document has had. `role` is head, upload (a piece of a file that waits to be read) or part.
-- `heading` is the source that holds the last heading before this one.
CREATE TABLE document_sources (
    scope INTEGER NOT NULL,
    source TEXT NOT NULL,
    document TEXT NOT NULL,
    role TEXT NOT NULL,
    version INTEGER NOT NULL,
    position INTEGER NOT NULL,
    digest BLOB NOT NULL,
    line INTEGER NOT NULL,
    page INTEGER NOT NULL,
    heading TEXT NOT NULL,
    retired_at REAL,
    PRIMARY KEY (scope, source)
);
CREATE INDEX document_sources_in_order ON document_sources (scope, document, role, version, position);
CREATE INDEX document_sources_retired ON document_sources (scope, document, retired_at) WHERE retired_at IS NOT NULL;
