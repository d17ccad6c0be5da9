groups:
  - name: rl-gateway
    rules:
      - alert: RlGatewayFailingOpen
        expr: rate(rl_gateway_requests_total{outcome="fail-open"}[1m]) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} lets requests into {{ $labels.location }} without a verdict"

      - alert: RlGatewayFailingClosed
        expr: rate(rl_gateway_requests_total{outcome="fail-close"}[1m]) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} turns requests away from {{ $labels.location }} without a verdict"

      - alert: RlGatewayFailingLocal
        expr: rate(rl_gateway_requests_total{outcome="fail-local"}[1m]) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} limits {{ $labels.location }} by its own counts, without a verdict"

      - alert: RlGatewayBreakerOpen
        expr: rl_gateway_breaker_open == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gets no verdicts from its engine"

      - alert: RlGatewayReloadFailed
        expr: rl_gateway_last_reload_successful == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused its new configuration, and would not start with it"

      - alert: RlGatewayLosingLogLines
        expr: increase(rl_gateway_lost_log_lines_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot write its {{ $labels.log }} log"

      - alert: RlGatewayUpstreamDown
        expr: max without (server) (rl_gateway_upstream_healthy) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has no healthy server for {{ $labels.upstream }}"

      - alert: RlGatewayForgettingFullKeys
        expr: increase(rl_gateway_evictions_total{full="true"}[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} forgets keys that are at their limit; raise engine.max-keys"
