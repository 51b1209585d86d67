# A gateway on PostgreSQL. In this folder:
#
#   printf 'POSTGRES_PASSWORD=%s\nGATEWAY_PASSWORD=%s\n' $(openssl rand -hex 24) $(openssl rand -hex 24) > .env
#   docker compose run --rm gateway keys create first
#   docker compose up --detach
name: memvouch

services:
  gateway:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      MEMVOUCH_DATABASE: postgresql://memvouch@database/memvouch
      PGPASSWORD: ${GATEWAY_PASSWORD:?put GATEWAY_PASSWORD in .env}
    # Plain HTTP, so only for a proxy on this host that ends TLS.
    ports:
      - 127.0.0.1:8484:8484
    volumes:
      - gateway:/var/lib/memvouch
      - ../config/gateway.toml:/etc/memvouch/gateway.toml:ro
    depends_on:
      database:
        condition: service_healthy
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    init: true
    stop_grace_period: 610s
    restart: unless-stopped

  database:
    image: pgvector/pgvector:pg17
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
      GATEWAY_PASSWORD: ${GATEWAY_PASSWORD:?put GATEWAY_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
      - ./database.sql:/docker-entrypoint-initdb.d/database.sql:ro
    healthcheck:
      # Over TCP, which is closed while the first start still runs database.sql.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  gateway:
  database:
