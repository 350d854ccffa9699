{{- if .Values.monitoring.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: {{ include "skyaid.name" . }}, labels: {{ toJson .Values.monitoring.labels }}}
spec:
  selector: {matchLabels: {{ include "skyaid.labels" (list . "gateway") }}}
  endpoints:
    - port: rest
      honorLabels: true # `service` is skyaid's own
      authorization: {credentials: {name: {{ include "skyaid.secret" . }}, key: SKYAID_TOKEN}}
      {{- with .Values.gateway.tlsSecret }}
      scheme: https
      tlsConfig: {serverName: {{ include "skyaid.name" $ }}-gateway, ca: {secret: {name: {{ quote . }}, key: ca.crt}}}
      {{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: {{ include "skyaid.name" . }}, labels: {{ toJson .Values.monitoring.labels }}}
spec: {{ .Files.Get "files/rules.yml" | fromYaml | toJson }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ include "skyaid.name" . }}-dashboard, labels: {grafana_dashboard: "1"}}
data: {skyaid.json: {{ .Files.Get "files/dashboard.json" | toJson }}}
{{- end }}
