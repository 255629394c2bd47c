# A whole cluster on one host. Set POSTGRES_PASSWORD and S3_SECRET (letters and digits), and
# STOWAGE_SECRET_KEY (`openssl rand -base64 32`; keep it safe), then:
#   docker compose -f infra/compose.yaml up --detach
#   docker compose -f infra/compose.yaml exec api stowage container create Notes
name: stowage

x-stowage: &stowage
  build:
    context: ..
    dockerfile: infra/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  volumes: [models:/cache]
  depends_on:
    postgres: { condition: service_healthy }
    qdrant: { condition: service_started }
    s3: { condition: service_started }
    temporal: { condition: service_started }
  environment:
    DATABASE_URL: postgres://stowage:${POSTGRES_PASSWORD:?}@postgres/stowage
    QDRANT_URL: http://qdrant:6333
    S3_BUCKET: stowage
    AWS_ENDPOINT_URL_S3: http://s3:8333
    AWS_ACCESS_KEY_ID: stowage
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
    TEMPORAL_ADDRESS: temporal:7233
    STOWAGE_PUBLIC_URL: ${STOWAGE_PUBLIC_URL:-http://127.0.0.1:4100}
    STOWAGE_SECRET_KEY: ${STOWAGE_SECRET_KEY:-}
    STOWAGE_METRICS_PORT: '9464'
  healthcheck:
    test:
      - CMD
      - node
      - --eval
      - "fetch('http://127.0.0.1:9464/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"
    start_period: 5m

services:
  api:
    <<: *stowage
    command: [api]
    ports: ['127.0.0.1:4100:4100']

  worker:
    <<: *stowage
    command: [worker]
    deploy: { replicas: 2 }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: stowage
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=stowage]
      interval: 5s

  qdrant:
    image: qdrant/qdrant:v1.18.3
    restart: unless-stopped
    environment:
      QDRANT__TELEMETRY_DISABLED: 'true'
    volumes: [qdrant:/qdrant/storage]

  # SeaweedFS does not sync its writes, so this first has the file system do it.
  s3-volume:
    image: busybox:1.37
    command: [sh, -c, '[ "$$S3_VOLUME_SYNCS" = true ] || sh /sync-writes.sh /data']
    environment:
      S3_VOLUME_SYNCS: ${S3_VOLUME_SYNCS:-false}
    volumes: [s3:/data, ./sync-writes.sh:/sync-writes.sh:ro]

  s3:
    image: chrislusf/seaweedfs:4.44
    restart: unless-stopped
    command: [mini, -dir=/data, -master.telemetry=false]
    depends_on:
      s3-volume: { condition: service_completed_successfully }
    environment:
      S3_BUCKET: stowage
      AWS_ACCESS_KEY_ID: stowage
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
    volumes: [s3:/data]

  # The development server, in memory. Its restart loses workflow history and nothing else.
  temporal:
    image: temporalio/temporal:1.7.0
    restart: unless-stopped
    command:
      - server
      - start-dev
      - --ip=0.0.0.0
      - --search-attribute=StowageContainer=Keyword
      - --search-attribute=StowageJobType=Keyword
      - --search-attribute=StowageFile=Keyword
      - --dynamic-config-value=frontend.enableServerVersionCheck=false
    # Its UI is not published: it has no login, and answers any web page that this machine opens.
    # To look at it for a while, add `ports: ['127.0.0.1:8233:8233']`.

volumes:
  models:
  postgres:
  qdrant:
  s3:
