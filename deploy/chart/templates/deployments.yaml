{{- range $name := include "pitcrew.services" . | splitList " " }}
{{- $it := list $ $name }}
{{- $own := get $.Values $name }}
{{- $setup := include "pitcrew.setup" $it | fromYaml }}
{{- $port := get (dict "converter" 9443 "gateway" 7400) $name }}
{{- $replicas := ternary $own.replicas $.Values.replicas (hasKey $own "replicas") | int }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "pitcrew.metadata" $it | nindent 2 }}
spec:
  replicas: {{ $replicas }}
  selector:
    matchLabels: {{- include "pitcrew.selector" $it | nindent 6 }}
  strategy:
    {{- if eq $name "notifier" }}
    type: Recreate # It holds no Lease, so two would send everything twice.
    {{- else }}
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 100%}
    {{- end }}
  template:
    metadata: {{- include "pitcrew.podMetadata" $it | nindent 6 }}
    spec:
      serviceAccountName: pitcrew-{{ $name }}
      automountServiceAccountToken: {{ not (has $name (list "gateway" "notifier")) }}
      {{- include "pitcrew.podSpec" $it | nindent 6 }}
      {{- include "pitcrew.spread" $it | nindent 6 }}
      containers:
        - name: {{ $name }}
          image: {{ include "pitcrew.image" $ }}
          args: {{- toYaml $setup.args | nindent 12 }}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}
            {{- $env := dict }}
            {{- range concat $.Values.env ($own.env | default list) }}{{ $_ := set $env .name . }}{{ end }}
            {{- range concat $.Values.env ($own.env | default list) }}
            {{- with get $env .name }}
            - {{ toJson . }}
            {{- $_ := unset $env .name }}
            {{- end }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080, protocol: TCP}
            {{- with $port }}
            - {name: serve, containerPort: {{ . }}, protocol: TCP}
            {{- end }}
          readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 5}
          # It asks nothing of NATS or Kubernetes, so their outages restart no Pod.
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
          {{- if $port }}
          # Requests keep coming until every node has seen the Pod leave its Service.
          lifecycle: {preStop: {sleep: {seconds: 3}}}
          {{- end }}
          resources: {{ toJson $own.resources }}
          {{- include "pitcrew.container" $ | nindent 10 }}
      {{- with $setup.secrets }}
          volumeMounts:
            {{- range $directory, $_ := . }}
            - {name: {{ $directory }}, mountPath: /secrets/{{ $directory }}, readOnly: true}
            {{- end }}
      volumes:
        {{- range $directory, $source := . }}
        - {name: {{ $directory }}, secret: {{ toJson $source }}}
        {{- end }}
      {{- end }}
{{- if $port }}
---
apiVersion: v1
kind: Service
metadata: {{- include "pitcrew.metadata" $it | nindent 2 }}
spec:
  selector: {{- include "pitcrew.selector" $it | nindent 4 }}
  ports:
    - {name: serve, port: {{ ternary 443 $port (eq $name "converter") }}, targetPort: serve, protocol: TCP}
{{- end }}
{{- if and $.Values.podDisruptionBudgets (gt $replicas 1) }}
---
{{ include "pitcrew.budget" $it }}
{{- end }}
{{- end }}
