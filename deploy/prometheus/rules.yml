# Every gateway reports the whole platform, so series are joined with max and never summed over instances.
groups:
  - name: skyaid
    rules:
      - alert: SkyaidUnreachable
        expr: absent(skyaid_redis_bytes)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No gateway gives metrics: the gateways or Redis are down."}
      - alert: SkyaidServiceDown
        expr: max by (service) (skyaid_replicas) == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No replica of {{ $labels.service }} answers, so jobs wait."}
      - alert: SkyaidStalled
        expr: >-
          max(skyaid_backlog_tasks) > max(skyaid_live_jobs)
          and sum(max by (kind) (rate(skyaid_frames_analysed_total[5m]))) == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Footage waits, and none is being analysed."}
      - alert: SkyaidDroppingFrames
        expr: max by (kind) (rate(skyaid_frames_dropped_total[2m])) > 0
        for: 3m
        labels: {severity: critical}
        annotations: {summary: "Live frames are not analysed, so people can be missed."}
      - alert: SkyaidLiveDelay
        expr: histogram_quantile(0.95, max by (le, kind) (rate(skyaid_live_delay_seconds_bucket[5m]))) > 1.5
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Live results come more than 1.5 s after their frames."}
      - alert: SkyaidBacklog
        expr: max(skyaid_backlog_tasks) / max(skyaid_replicas{service="detection"}) > 50
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Each replica of detection has over 50 tasks to do."}
      - alert: SkyaidRefusing
        expr: max by (interface) (rate(skyaid_requests_refused_total[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The platform is full, and turns requests away."}
      - alert: SkyaidFootageLost
        expr: max(increase(skyaid_gaps_total{kind="files"}[30m])) > 0
        labels: {severity: warning}
        annotations: {summary: "Some uploaded footage could not be analysed. Someone has to look through it."}
