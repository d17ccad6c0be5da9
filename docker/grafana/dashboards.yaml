apiVersion: 1
providers:
  - name: rl-gateway
    type: file
    options:
      path: /etc/grafana/dashboards
