global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: rl-gateway
    static_configs:
      - targets: ["gateway-a:9901", "gateway-b:9901"]
