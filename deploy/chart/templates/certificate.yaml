{{- if .Values.certManager.enabled }}
{{- $issuer := .Values.certManager.issuerRef }}
{{- if not $issuer }}
{{- $issuer = dict "name" "pitcrew-ca" "kind" "Issuer" }}
# A lasting CA, so that renewing the converter's certificate leaves every caBundle as it is.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "pitcrew.metadata" (list $ "converter" "pitcrew-self-signed") | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "pitcrew.metadata" (list $ "converter" "pitcrew-ca") | nindent 2 }}
spec:
  isCA: true
  commonName: pitcrew-ca
  duration: 87600h0m0s
  secretName: pitcrew-ca
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {name: pitcrew-self-signed, kind: Issuer}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "pitcrew.metadata" (list $ "converter" "pitcrew-ca") | nindent 2 }}
spec:
  ca: {secretName: pitcrew-ca}
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "pitcrew.metadata" (list $ "converter") | nindent 2 }}
spec:
  dnsNames: [pitcrew-converter.{{ .Release.Namespace }}.svc]
  secretName: pitcrew-converter-certificate
  issuerRef: {{ toJson $issuer }}
{{- else if .Values.certManager.issuerRef }}
{{- fail "certManager.issuerRef has no effect by itself; also set certManager.enabled" }}
{{- end }}
