{{- /* One server cannot grow into a cluster with its streams, nor a StatefulSet gain claims. So each shape has a name of its own. */ -}}
{{- define "pitcrew.natsSet" -}}
pitcrew-nats{{ if gt (int .Values.nats.servers) 1 }}-ha{{ end }}{{ if .Values.nats.persistence.enabled }}-disk{{ end }}
{{- end }}

{{- define "pitcrew.natsProbe" -}}
exec: {command: [wget, -q, -O, "-", "http://127.0.0.1:8222/healthz{{ . }}"]}, timeoutSeconds: 5
{{- end }}

{{- define "pitcrew.natsConfig" -}}
{{- $tls := `cert_file: "/secrets/tls/tls.crt", key_file: "/secrets/tls/tls.key", ca_file: "/secrets/tls/ca.crt"` -}}
server_name: $SERVER_NAME
port: 4222
# For the probes alone: it asks for no password, and names the services' consumers.
http: "127.0.0.1:8222"
jetstream {
  store_dir: "/data"
  # The streams' own limits bound the disk. A server whose limit is below theirs refuses even to lower them.
  max_file_store: 1024TB
  {{- if gt (int .Values.nats.servers) 1 }}
  # The watcher cannot tell that a whole cluster has restarted, so its servers must lose nothing in a power cut.
  sync_interval: always
  {{- end }}
}
{{- if .Values.nats.tlsSecret }}
tls { {{ $tls }} }
{{- end }}
{{- if gt (int .Values.nats.servers) 1 }}
cluster {
  name: pitcrew
  port: 6222
  no_advertise: true
  authorization {user: route, password: $PASSWORD_ROUTE}
  routes: $ROUTES
  {{- if .Values.nats.tlsSecret }}
  tls { {{ $tls }} }
  {{- end }}
}
{{- end }}

{{ .Files.Get "files/nats-accounts.conf" }}
{{- end }}
