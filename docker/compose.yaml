# Two gateways that share one limit, with their monitoring. Ports are published on loopback only.
#   ADMIN_TOKEN=$(openssl rand -hex 16) docker compose -f docker/compose.yaml up --build

x-gateway: &gateway
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment:
    ADMIN_TOKEN: ${ADMIN_TOKEN:?choose a token for the admin ports}
  volumes:
    - ./gateway.conf:/etc/rl-gateway/gateway.conf:ro
  read_only: true
  # Netty unpacks its epoll library here and loads it.
  tmpfs: ["/tmp:exec,size=16m"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  mem_limit: 512m
  # Longer than drain-timeout.
  stop_grace_period: 25s
  restart: unless-stopped
  depends_on: [valkey, backend]

services:
  gateway-a:
    <<: *gateway
    ports: ["127.0.0.1:8081:8080", "127.0.0.1:9901:9901"]

  gateway-b:
    <<: *gateway
    ports: ["127.0.0.1:8082:8080", "127.0.0.1:9902:9901"]

  valkey:
    image: valkey/valkey:8.1-alpine
    command: [valkey-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, noeviction]

  backend:
    image: traefik/whoami:v1.10
    command: [--port, "8000"]

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus:/etc/prometheus:ro
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_ADMIN_PASSWORD: ${ADMIN_TOKEN}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/dashboard.json
    volumes:
      - ./grafana/datasources.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/rl-gateway.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/dashboard.json:ro
    ports: ["127.0.0.1:3000:3000"]
    depends_on: [prometheus]
