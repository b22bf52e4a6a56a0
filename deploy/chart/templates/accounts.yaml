{{- range $name := include "pitcrew.services" . | splitList " " }}
{{- include "pitcrew.account" (list $ $name (get $.Values $name).serviceAccountAnnotations nil) }}
{{- end }}
