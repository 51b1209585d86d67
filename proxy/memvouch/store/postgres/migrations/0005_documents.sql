CREATE TABLE documents (
    scope bigint NOT NULL,
    id text COLLATE "C" NOT NULL,
    generation bigint NOT NULL,
    name_key bytea NOT NULL,
    head text COLLATE "C" NOT NULL,
    fingerprint bytea NOT NULL,
    status text NOT NULL,
    reason text NOT NULL,
    media_type text NOT NULL,
    size bigint NOT NULL,
    authority text NOT NULL,
    private_to text NOT NULL,
    observed_at float8 NOT NULL,
    created_at float8 NOT NULL,
    updated_at float8 NOT NULL,
    version bigint NOT NULL,
    ticket bigint NOT NULL,
    attempts bigint NOT NULL,
    leased_until float8 NOT NULL,
    PRIMARY KEY (scope, id),
    UNIQUE (name_key, scope)
);
CREATE INDEX documents_by_id ON documents (id);
CREATE INDEX documents_waiting ON documents (leased_until) WHERE status IN ('queued', 'extracting', 'deleting');

CREATE TABLE document_sources (
    scope bigint NOT NULL,
    source text COLLATE "C" NOT NULL,
    document text COLLATE "C" NOT NULL,
    role text COLLATE "C" NOT NULL,
    version bigint NOT NULL,
    position bigint NOT NULL,
    digest bytea NOT NULL,
    line bigint NOT NULL,
    page bigint NOT NULL,
    heading text NOT NULL,
    retired_at float8,
    PRIMARY KEY (scope, source)
);
CREATE INDEX document_sources_in_order ON document_sources (scope, document, role, version, position);
CREATE INDEX document_sources_retired ON document_sources (scope, document, retired_at) WHERE retired_at IS NOT NULL;
