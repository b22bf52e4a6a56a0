# Prometheus rules. Every replica reports what its view holds, so gauges are taken by max.
groups:
  - name: pitcrew
    rules:
      - alert: PitcrewDown
        expr: absent(pitcrew_ready{service="watcher"}) or absent(pitcrew_ready{service="reconciler"}) or absent(pitcrew_ready{service="adapter"}) or absent(pitcrew_ready{service="converter"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of Pitcrew's {{ $labels.service }} is running.
          description: Changes to resources wait; Garage goes on serving. Look at the service's Pods.
      - alert: PitcrewNotReady
        expr: max by (service) (pitcrew_ready) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of Pitcrew's {{ $labels.service }} is ready.
          description: Its /readyz says why. Check NATS and the watcher first.
      - alert: PitcrewNoLeader
        expr: max by (service) (pitcrew_leading) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of Pitcrew's {{ $labels.service }} holds its Lease, so none acts.
          description: Check that it can reach the Kubernetes API, and has its rights there.
      - alert: PitcrewFeedLagging
        expr: histogram_quantile(0.9, sum by (service, le) (rate(pitcrew_feed_lag_seconds_bucket[5m]))) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Changes take more than 5 s to reach Pitcrew's {{ $labels.service }}.
          description: Check the load on NATS and the service, and that the nodes' clocks agree.
      - alert: PitcrewQueueBacklog
        expr: max by (service, kind) (pitcrew_queue_depth) > 100
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Pitcrew's {{ $labels.service }} has {{ $value }} objects of kind {{ $labels.kind }} waiting.
          description: Check whether Garage or the Kubernetes API is slow.
      - alert: PitcrewPassesFailing
        expr: sum by (service, kind) (rate(pitcrew_pass_duration_seconds_count{outcome="error"}[5m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Pitcrew's {{ $labels.service }} keeps failing on a {{ $labels.kind }}.
          description: Its log names the object and the error.
      - alert: PitcrewObjectsNotReady
        expr: max by (kind) (pitcrew_objects_not_ready) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} objects of kind {{ $labels.kind }} are not Ready."
          description: Run pitcrew status, then pitcrew explain.
      - alert: PitcrewDriftRecurring
        expr: sum by (kind, action) (increase(pitcrew_drift_repairs_total[1h])) > 10
        labels: {severity: warning}
        annotations:
          summary: Something keeps changing Garage behind the spec of a {{ $labels.kind }}.
          description: pitcrew history shows each repair, with before and after.
      - alert: PitcrewBucketNearlyFull
        expr: max by (bucket_namespace, bucket) (pitcrew_bucket_quota_nearly_full) > 0
        labels: {severity: warning}
        annotations:
          summary: Bucket {{ $labels.bucket_namespace }}/{{ $labels.bucket }} is near its quota.
          description: At the quota Garage answers writes with 403. Raise it, or delete objects.
      - alert: PitcrewBucketLost
        expr: max by (bucket_namespace, bucket) (pitcrew_bucket_lost) > 0
        labels: {severity: critical}
        annotations:
          summary: Bucket {{ $labels.bucket_namespace }}/{{ $labels.bucket }} vanished from Garage, and was made again empty.
          description: Restore its data, then annotate it with pitcrew.dev/acknowledge-lost-bucket=true.
