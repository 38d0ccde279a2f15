# PostgreSQL, a Temporal server with its UI, and two of each of Postrider's roles. See README.md.
name: postrider

x-password: &password ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in temporal-docker/.env}

x-one-shot: &one-shot
  image: temporalio/admin-tools:${TEMPORAL_VERSION:-1.32.0}
  restart: on-failure:5
  entrypoint: [/bin/sh, -euc]

x-role: &role
  build: { context: .., dockerfile: temporal-docker/Dockerfile }
  restart: unless-stopped
  init: true
  stop_grace_period: 45s
  deploy: { replicas: 2 }
  depends_on:
    postgres: { condition: service_healthy }
    temporal-namespace: { condition: service_completed_successfully }
  environment:
    DATABASE_URL: postgresql://postrider@postgres/postrider
    PGPASSWORD: *password
    TEMPORAL_ADDRESS: temporal:7233
    POSTRIDER_TEMPORAL_UI: http://temporal-ui:8080
    POSTRIDER_SECRET: ${POSTRIDER_SECRET:?Put POSTRIDER_SECRET in temporal-docker/.env}
    POSTRIDER_ADMIN_KEY: ${POSTRIDER_ADMIN_KEY:?Put POSTRIDER_ADMIN_KEY in temporal-docker/.env}
    POSTRIDER_TIME_ZONE: ${POSTRIDER_TIME_ZONE:-}
    # For `docker compose exec api postrider …`.
    POSTRIDER_URL: http://balancer:8080
    POSTRIDER_KEY: ${POSTRIDER_ADMIN_KEY}
  volumes: ['archives:/var/lib/postrider/archives', 'backups:/var/lib/postrider/backups']
  healthcheck:
    test: [CMD, curl, --fail-with-body, --silent, 'http://127.0.0.1:8081/']
    interval: 10s
    timeout: 8s
    start_period: 60s

services:
  api: { <<: *role, command: [api] }
  worker: { <<: *role, command: [worker] }
  gateway: { <<: *role, command: [gateway] }

  balancer:
    image: haproxy:3.2-alpine
    restart: unless-stopped
    depends_on:
      api: { condition: service_healthy }
    ports: ['127.0.0.1:${POSTRIDER_PORT:-8080}:8080']
    volumes: ['./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro']
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8080/readyz']
      interval: 10s

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256m
    # The details of an error quote the row, and so a customer's number and text.
    command: postgres -c max_connections=400 -c shared_buffers=512MB -c max_wal_size=4GB -c log_error_verbosity=terse
    environment:
      POSTGRES_USER: postrider
      POSTGRES_PASSWORD: *password
    ports: ['127.0.0.1:5432:5432']
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      # Over TCP, because the image's first, temporary server answers on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postrider]
      interval: 2s
      retries: 60

  temporal-schema:
    <<: *one-shot
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *password
    command:
      - |
        for pair in temporal:temporal temporal_visibility:visibility; do
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u postrider --db $${pair%:*}"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d "/etc/temporal/schema/postgresql/v12/$${pair#*:}/versioned"
        done

  temporal:
    image: temporalio/server:${TEMPORAL_VERSION:-1.32.0}
    restart: unless-stopped
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: postrider
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      # Fixed for good at the first start. The default, 4, would cap the workflow rate.
      NUM_HISTORY_SHARDS: 512
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic-config.yaml
    ports: ['127.0.0.1:7233:7233']
    volumes: ['./dynamic-config.yaml:/etc/temporal/dynamic-config.yaml:ro']
    healthcheck:
      test: [CMD, nc, -z, localhost, '7233']
      interval: 2s
      retries: 90

  temporal-namespace:
    <<: *one-shot
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    command:
      - temporal operator namespace describe -n default || temporal operator namespace create -n default --retention 72h

  temporal-ui:
    image: temporalio/ui:${TEMPORAL_UI_VERSION:-2.54.1}
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_UI_PUBLIC_PATH: /temporal
      TEMPORAL_CSRF_COOKIE_INSECURE: 'true'
    ports: ['127.0.0.1:8233:8080']
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, '8080']
      interval: 10s

volumes:
  postgres:
  archives:
  backups:
