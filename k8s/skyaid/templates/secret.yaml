{{- if not .Values.existingSecret }}
{{- if not (and .Values.redis.enabled (or .Values.storage.bundled.enabled .Values.storage.serviceAccount)) }}
{{- fail "An outside Redis or object store needs existingSecret, with the keys that values.yaml lists." }}
{{- end }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "skyaid.name" .)).data | default dict }}
{{- $keys := list "SKYAID_TOKEN" "REDIS_PASSWORD" "RAY_REDIS_PASSWORD" }}
{{- if .Values.storage.bundled.enabled }}
{{- $keys = concat $keys (list "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY") }}
{{- end }}
apiVersion: v1
kind: Secret
metadata: {name: {{ include "skyaid.name" . }}}
data:
  {{- range $keys }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 40 | b64enc) | quote }}
  {{- end }}
{{- end }}
