{{- /* A cluster has one installation of Pitcrew, so names are fixed. A helper's argument is (list $ COMPONENT). */ -}}

{{- define "pitcrew.services" -}}
watcher reconciler adapter converter gateway{{ if .Values.compute.enabled }} compute{{ end }}{{ if (.Values.notifier).configSecret }} notifier{{ end }}
{{- end }}

{{- define "pitcrew.image" -}}
{{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
{{- end }}

{{- define "pitcrew.selector" -}}
app.kubernetes.io/name: pitcrew
app.kubernetes.io/component: {{ index . 1 }}
{{- end }}

{{- define "pitcrew.labels" -}}
{{ include "pitcrew.selector" . }}
app.kubernetes.io/instance: {{ (index . 0).Release.Name | quote }}
{{- end }}

{{- /* The metadata of a namespaced object. A third item names it, if not pitcrew-COMPONENT. */ -}}
{{- define "pitcrew.metadata" -}}
name: {{ if eq (len .) 3 }}{{ index . 2 }}{{ else }}pitcrew-{{ index . 1 }}{{ end }}
namespace: {{ (index . 0).Release.Namespace | quote }}
labels: {{- include "pitcrew.labels" . | nindent 2 }}
{{- end }}

{{- /* A Pod's metadata. A third item holds further annotations. */ -}}
{{- define "pitcrew.podMetadata" -}}
{{- $pods := (index . 0).Values.pods -}}
labels:
  {{- include "pitcrew.labels" . | nindent 2 }}
  {{- with $pods.labels }}{{ toYaml . | nindent 2 }}{{ end }}
{{- with merge dict (ternary (last .) dict (eq (len .) 3)) $pods.annotations }}
annotations: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "pitcrew.podSpec" -}}
{{- $values := (index . 0).Values -}}
enableServiceLinks: false
{{- range $field := list "securityContext" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- with get $values.pods $field }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- with $values.imagePullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "pitcrew.spread" -}}
topologySpreadConstraints:
  {{- range $key := list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
  - topologyKey: {{ $key }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "pitcrew.selector" $ | nindent 8 }}
  {{- end }}
{{- end }}

{{- define "pitcrew.container" -}}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "pitcrew.budget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "pitcrew.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "pitcrew.selector" . | nindent 6 }}
{{- end }}

{{- /* The users of the chart's NATS: those of files/nats-accounts.conf, and one for the servers themselves. */ -}}
{{- define "pitcrew.natsUsers" -}}
{{ range regexFindAll "\\$PASSWORD_[A-Z]+" (.Files.Get "files/nats-accounts.conf") -1 }}{{ trimPrefix "$PASSWORD_" . | lower }} {{ end }}route
{{- end }}

{{- define "pitcrew.mebibytes" -}}
{{ mul (regexFind "^[0-9]+" .) (get (dict "Mi" 1 "Gi" 1024 "Ti" 1048576) (regexFind ".i$" .)) }}
{{- end }}
