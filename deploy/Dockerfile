# From the top of the checkout: docker build --file deploy/Dockerfile --tag memvouch .
FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY proxy proxy
RUN python -m venv /opt/memvouch \
    && /opt/memvouch/bin/pip install --no-cache-dir --constraint requirements.lock '.[postgres]'

FROM python:3.13-slim
COPY --from=build /opt/memvouch /opt/memvouch
COPY config/gateway.toml /etc/memvouch/gateway.toml
RUN useradd --system --no-log-init --uid 10001 --home-dir /var/lib/memvouch memvouch \
    && install --directory --owner memvouch --mode 0700 /var/lib/memvouch
# The vocabulary and the embedding model are downloaded once, into the volume.
ENV PATH=/opt/memvouch/bin:$PATH \
    MEMVOUCH_CONFIG=/etc/memvouch/gateway.toml \
    XDG_CACHE_HOME=/var/lib/memvouch/cache
USER 10001
VOLUME /var/lib/memvouch
EXPOSE 8484
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import socket; socket.create_connection(('127.0.0.1', 8484), 5).close()"]
ENTRYPOINT ["memvouch"]
CMD ["serve"]
