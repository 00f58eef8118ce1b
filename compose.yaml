# Carillon on PostgreSQL, driven by a self-hosted Inngest. docs/hosting/deployment.md says how to write the .env beside this file.
name: carillon

x-service: &service
  restart: unless-stopped
  networks: [backend]
  logging:
    driver: local

x-inngest-keys: &inngest-keys
  INNGEST_EVENT_KEY: ${INNGEST_EVENT_KEY:?set it in .env}
  INNGEST_SIGNING_KEY: ${INNGEST_SIGNING_KEY:?set it in .env}

services:
  app:
    <<: *service
    build: .
    init: true
    env_file: .env
    environment:
      <<: *inngest-keys
      PORT: "3000"
      CARILLON_HOST: 0.0.0.0
      CARILLON_SECRET: ${CARILLON_SECRET:?set it in .env}
      # The proxy in front arrives from one of Docker's networks, which only this machine can reach.
      CARILLON_TRUSTED_PROXIES: ${CARILLON_TRUSTED_PROXIES:-172.16.0.0/12,192.168.0.0/16}
      DATABASE_URL: postgres://carillon:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/carillon?sslmode=disable
      NO_PROXY: inngest,${NO_PROXY:-}
      INNGEST_BASE_URL: http://inngest:8288
      INNGEST_SERVE_ORIGIN: http://app:3000
      # Inngest never deletes its history, so Carillon does.
      CARILLON_INNGEST_DATABASE_URL: &inngest-database postgres://carillon:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/inngest?sslmode=disable
    # Only this machine, for the proxy in front. A published port would get past the host's firewall.
    ports: ["127.0.0.1:3000:3000"]
    networks: [default, backend]
    depends_on:
      postgres: { condition: service_healthy }
      inngest: { condition: service_started }

  inngest:
    <<: *service
    image: inngest/inngest:v1.44.0
    # Its dashboard has no sign-in. Its default of 100 connections is all that PostgreSQL allows.
    command: [inngest, start, --no-ui, --queue-workers=300, --postgres-max-open-conns=30]
    environment:
      <<: *inngest-keys
      INNGEST_POSTGRES_URI: *inngest-database
      INNGEST_REDIS_URI: redis://redis:6379
      DO_NOT_TRACK: "1"
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  postgres:
    <<: *service
    image: postgres:15-bookworm
    shm_size: 256mb
    environment:
      POSTGRES_USER: carillon
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    configs:
      - { source: inngest-database, target: /docker-entrypoint-initdb.d/inngest.sql }
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the image first runs a server on a socket only, to set itself up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=carillon]
      interval: 5s
      retries: 24

  redis:
    <<: *service
    image: redis:7-bookworm
    command: [redis-server, --appendonly, "yes"]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 24

configs:
  inngest-database:
    content: CREATE DATABASE inngest;

networks:
  backend:
    internal: true

volumes:
  postgres:
  redis:
