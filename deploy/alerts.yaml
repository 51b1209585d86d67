# Prometheus rules for a scrape job named memvouch. alerts.test.yaml tests them.
groups:
  - name: memvouch
    rules:
      - alert: MemvouchDown
        expr: up{job="memvouch"} == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: A replica does not answer.
      - alert: MemvouchStoreUnavailable
        # A request that is refused at the door never gets as far as marking the store as away.
        expr: >-
          memvouch_degraded > 0
          or on (instance) rate(memvouch_refusals_total{code=~"store_unavailable|receipt_unwritable"}[5m]) > 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: The store cannot be used. Keys cannot be checked, or requests go without memory.
      - alert: MemvouchReceiptsLost
        expr: delta(memvouch_dropped_receipts[15m]) > 0
        labels: {severity: page}
        annotations:
          summary: The spool is full, and receipts have been dropped.
      - alert: MemvouchCredentialUnusable
        expr: rate(memvouch_refusals_total{code="credential_unusable"}[5m]) > 0
        labels: {severity: page}
        annotations:
          summary: A hosted credential cannot be opened. The log says why.
      - alert: MemvouchShedding
        expr: rate(memvouch_refusals_total{code="overloaded"}[5m]) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Requests are being shed. Add workers or replicas.
      - alert: MemvouchEditsRefused
        expr: rate(memvouch_requests_total{state="edit_refused"}[30m]) > 0
        labels: {severity: ticket}
        annotations:
          summary: The verifier refused an edit. No request was harmed, but this is a fault in memvouch.
      - alert: MemvouchUpstreamFailing
        expr: >-
          sum by (upstream) (rate(memvouch_requests_total{outcome=~"upstream_.*|incomplete"}[5m]))
          / sum by (upstream) (rate(memvouch_requests_total[5m])) > 0.2
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: More than a fifth of the requests to a provider fail.
      - alert: MemvouchSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(memvouch_added_seconds_bucket[10m]))) > 0.5
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: One request in twenty waits over half a second before it is forwarded.
