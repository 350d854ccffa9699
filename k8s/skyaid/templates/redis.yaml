{{- range $component := ternary (list "redis" "ray-redis") (list "ray-redis") .Values.redis.enabled }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{ include "skyaid.metadata" (list $ $component) }}
spec:
  serviceName: {{ include "skyaid.name" $ }}-{{ $component }}
  selector: {matchLabels: {{ include "skyaid.labels" (list $ $component) }}}
  template:
    metadata: {labels: {{ include "skyaid.labels" (list $ $component) }}}
    spec:
      {{- include "skyaid.pod" $ | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - name: redis
          image: {{ $.Values.redis.image | quote }}
          args: [--dir, /data, --requirepass, $(PASSWORD), --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction, --save, ""]
          {{- include "skyaid.container" $ | nindent 10 }}
          env:
            - name: PASSWORD
              valueFrom: {{ include "skyaid.fromSecret" (list $ (printf "%s_PASSWORD" ($component | replace "-" "_" | upper))) }}
          resources: {{ toJson $.Values.redis.resources }}
          readinessProbe: {tcpSocket: {port: 6379}}
          livenessProbe: {tcpSocket: {port: 6379}, failureThreshold: 6}
          volumeMounts: [{name: data, mountPath: /data}]
  {{- include "skyaid.claim" (list $ $.Values.redis.volume) | nindent 2 }}
---
{{ include "skyaid.service" (list $ $component 6379) }}
{{- end }}
