# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'memvouch_degraded{instance="a"}', values: 0x10 1x10}
      - {series: 'memvouch_requests_total{upstream="openai", outcome="complete"}', values: 0+10x20}
      - {series: 'memvouch_requests_total{upstream="openai", outcome="upstream_error"}', values: 0+5x20}
      - {series: 'memvouch_requests_total{upstream="anthropic", outcome="complete"}', values: 0+10x20}
      - {series: 'memvouch_requests_total{upstream="anthropic", outcome="upstream_error"}', values: 0+1x20}
    alert_rule_test:
      - {eval_time: 12m, alertname: MemvouchStoreUnavailable, exp_alerts: []}
      - eval_time: 18m
        alertname: MemvouchStoreUnavailable
        exp_alerts:
          - exp_labels: {severity: page, instance: a}
            exp_annotations:
              summary: The store cannot be used. Keys cannot be checked, or requests go without memory.
      - eval_time: 18m
        alertname: MemvouchUpstreamFailing
        exp_alerts:
          - exp_labels: {severity: ticket, upstream: openai}
            exp_annotations:
              summary: More than a fifth of the requests to a provider fail.
