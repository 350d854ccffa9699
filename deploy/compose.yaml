# One machine, with Triton and monitoring. Put SKYAID_TOKEN, REDIS_PASSWORD and GRAFANA_PASSWORD in deploy/.env, then:
#   docker compose -f deploy/compose.yaml up --build
name: skyaid

services:
  skyaid:
    image: skyaid:0.1.0
    pull_policy: never # `models` builds it
    environment:
      SKYAID_TOKEN: ${SKYAID_TOKEN:?set it in deploy/.env}
      SKYAID_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in deploy/.env, in letters and digits}@redis:6379
      SKYAID_TRITON_URL: triton:8001
      SKYAID_STREAM_HOSTS: ${SKYAID_STREAM_HOSTS:-}
    ports: ["127.0.0.1:8000:8000", "127.0.0.1:9000:9000"]
    volumes: [jobs:/data]
    shm_size: 512m
    init: true
    stop_grace_period: 60s
    healthcheck:
      test: [CMD, wget, -qO-, "http://127.0.0.1:8000/readyz"]
      start_period: 120s
    depends_on: [redis, triton]
    restart: unless-stopped

  redis:
    image: valkey/valkey:8.1.4
    command: [--requirepass, "${REDIS_PASSWORD}", --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    volumes: [redis:/data]
    restart: unless-stopped

  models:
    image: skyaid:0.1.0
    build: {context: .., dockerfile: deploy/Dockerfile, target: cpu}
    pull_policy: build
    command: [skyaid, models, triton, /data/repository]
    volumes: [models:/data]

  # For a GPU, add `gpus: all`.
  triton:
    image: nvcr.io/nvidia/tritonserver:24.10-py3
    command: [tritonserver, --model-repository=/data/repository]
    user: "10001"
    volumes: [models:/data:ro]
    shm_size: 1g
    depends_on:
      models: {condition: service_completed_successfully}
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes: [./prometheus:/etc/prometheus:ro, prometheus:/prometheus]
    secrets: [token]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in deploy/.env}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/skyaid/dashboard.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/skyaid.yaml:ro
      - ./grafana/dashboard.json:/etc/skyaid/dashboard.json:ro
    restart: unless-stopped

secrets:
  token: {environment: SKYAID_TOKEN}

volumes: {jobs: {}, redis: {}, models: {}, prometheus: {}}
