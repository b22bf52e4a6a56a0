{{- $metadata := include "pitcrew.metadata" (list $ "monitoring" "pitcrew") | fromYaml }}
{{- $_ := merge $metadata.labels .Values.monitoring.labels }}
{{- if .Values.monitoring.podMonitor }}
---
# Not a ServiceMonitor, whose label `service` would displace the metrics' own.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: pitcrew}
  podMetricsEndpoints:
    - port: metrics
      {{- if .Values.monitoring.garageOperatorMetrics }}
      # Those metrics have a label `namespace`, which Prometheus would otherwise replace with the Pod's.
      honorLabels: true
      {{- end }}
{{- end }}
{{- if .Values.monitoring.prometheusRule }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- toYaml $metadata | nindent 2 }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
{{- $_ := merge $metadata.labels (dict "grafana_dashboard" "1") }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- set $metadata "name" "pitcrew-dashboard" | toYaml | nindent 2 }}
data:
  pitcrew.json: | {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
