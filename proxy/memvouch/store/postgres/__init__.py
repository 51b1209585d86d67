"""The store for several replicas: PostgreSQL with pgvector. It needs the extra `postgres`."""
