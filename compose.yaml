# Copy .env.example to .env and fill it in, then: docker compose up --detach --build
name: foodrisk

x-environment: &environment
  DATABASE_URL: postgres://foodrisk:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/foodrisk
  CELERY_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
  FOODRISK_DATA_DIR: /data
  FOODRISK_LOG_FORMAT: ${FOODRISK_LOG_FORMAT:-json}
  # Docker hides the address of a proxy on this machine. Nothing else can connect while the port is on loopback.
  FOODRISK_TRUSTED_PROXY: ${FOODRISK_TRUSTED_PROXY:-*}

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-foodrisk: &foodrisk
  <<: *service
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  environment: *environment
  volumes:
    - data:/data
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-health: &health
  interval: 30s
  timeout: 20s
  start_period: 90s

services:
  web:
    <<: *foodrisk
    command: [foodrisk, web, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${FOODRISK_LISTEN:-127.0.0.1:8000}:8000
    volumes:
      - data:/data
      - backups:/backups
    healthcheck:
      <<: *health
      test: [CMD, foodrisk, health, web, --port, "8000"]

  # A worker for each queue, so that training never delays a verdict or a score.
  verdicts:
    <<: *foodrisk
    command: [foodrisk, worker, --queues, verdicts]
    healthcheck:
      <<: *health
      test: [CMD, foodrisk, health, verdicts]

  scoring:
    <<: *foodrisk
    command: [foodrisk, worker, --queues, scoring]
    healthcheck:
      <<: *health
      test: [CMD, foodrisk, health, scoring]

  training:
    <<: *foodrisk
    command: [foodrisk, worker, --queues, training]
    healthcheck:
      <<: *health
      test: [CMD, foodrisk, health, training]

  training-gpu:
    <<: *foodrisk
    profiles: [gpu]
    build:
      context: .
      args:
        # On Linux, PyPI's torch is the CUDA build.
        TORCH_INDEX: https://pypi.org/simple
    command: [foodrisk, worker, --queues, training]
    environment:
      <<: *environment
      FOODRISK_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
    healthcheck:
      <<: *health
      test: [CMD, foodrisk, health, training]

  scheduler:
    <<: *foodrisk
    command: [foodrisk, scheduler]
    healthcheck:
      <<: *health
      test: [CMD, foodrisk, health, scheduler]

  postgres:
    <<: *service
    image: postgres:15-bookworm
    shm_size: 256mb
    environment:
      POSTGRES_USER: foodrisk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the temporary server of a first start does not answer.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, foodrisk]
      interval: 5s
      start_period: 60s

  redis:
    <<: *service
    image: redis:7-bookworm
    # Nothing is saved: the jobs are in the database, and the scheduler sends their messages again.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep --quiet PONG"]
      interval: 5s

volumes:
  data:
  database:
  backups:
