{{/* KubeRay adds suffixes of its own, and names end at 63 characters. */}}
{{- define "skyaid.name" -}}
{{ .Release.Name | trunc 28 | trimSuffix "-" }}
{{- end }}

{{- define "skyaid.secret" -}}
{{ .Values.existingSecret | default (include "skyaid.name" .) }}
{{- end }}

{{/* Takes (list $ component). */}}
{{- define "skyaid.labels" -}}
{app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}, skyaid/component: {{ last . }}}
{{- end }}

{{/* Takes (list $ component). */}}
{{- define "skyaid.metadata" -}}
{name: {{ include "skyaid.name" (first .) }}-{{ last . }}, labels: {{ include "skyaid.labels" . }}}
{{- end }}

{{/* Takes (list $ key). */}}
{{- define "skyaid.fromSecret" -}}
{secretKeyRef: {name: {{ include "skyaid.secret" (first .) }}, key: {{ last . }}}}
{{- end }}

{{- define "skyaid.pod" -}}
enableServiceLinks: false # or a service named skyaid would set SKYAID_PORT
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "skyaid.container" -}}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
{{- end }}

{{/* What the gateway and the services share. */}}
{{- define "skyaid.environment" -}}
{{- $name := include "skyaid.name" . -}}
envFrom: [{secretRef: {name: {{ include "skyaid.secret" . }}}}]
env:
  - {name: SKYAID_STORAGE, value: {{ .Values.storage.url | quote }}}
  - {name: AWS_DEFAULT_REGION, value: {{ .Values.storage.region | quote }}}
  {{- with ternary (printf "http://%s-storage:8333" $name) .Values.storage.endpoint .Values.storage.bundled.enabled }}
  - {name: AWS_ENDPOINT_URL, value: {{ quote . }}}
  - {name: AWS_EC2_METADATA_DISABLED, value: "true"}
  {{- end }}
  {{- if .Values.redis.enabled }}
  - {name: SKYAID_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@{{ $name }}-redis:6379"}
  {{- end }}
{{- end }}

{{/* Takes (list $ size). */}}
{{- define "skyaid.claim" -}}
volumeClaimTemplates:
  - metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: {{ last . }}}}
      {{- with (first .).Values.storageClass }}
      storageClassName: {{ quote . }}
      {{- end }}
{{- end }}

{{/* Takes (list $ component port). */}}
{{- define "skyaid.service" -}}
apiVersion: v1
kind: Service
metadata: {{ include "skyaid.metadata" (slice . 0 2) }}
spec:
  selector: {{ include "skyaid.labels" (slice . 0 2) }}
  ports: [{port: {{ last . }}}]
{{- end }}
