{{- with .Values.storage.bundled }}
{{- if .enabled }}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{ include "skyaid.metadata" (list $ "storage") }}
spec:
  serviceName: {{ include "skyaid.name" $ }}-storage
  selector: {matchLabels: {{ include "skyaid.labels" (list $ "storage") }}}
  template:
    metadata: {labels: {{ include "skyaid.labels" (list $ "storage") }}}
    spec:
      {{- include "skyaid.pod" $ | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - name: seaweedfs
          image: {{ .image | quote }}
          # Only the S3 port checks a key, so the rest stay on loopback.
          command: [weed, server, -dir=/data, -ip=127.0.0.1, -ip.bind=127.0.0.1, -s3, -s3.ip.bind=0.0.0.0, -s3.port.iceberg=0,
            -master.peers=none, -master.telemetry=false, -master.volumeSizeLimitMB=1024, -volume.max=0]
          workingDir: /data
          {{- include "skyaid.container" $ | nindent 10 }}
          env:
            {{- range list "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY" }}
            - {name: {{ . }}, valueFrom: {{ include "skyaid.fromSecret" (list $ .) }}}
            {{- end }}
          resources: {{ toJson .resources }}
          readinessProbe: {tcpSocket: {port: 8333}}
          livenessProbe: {tcpSocket: {port: 8333}, initialDelaySeconds: 60, failureThreshold: 6}
          volumeMounts: [{name: data, mountPath: /data}]
  {{- include "skyaid.claim" (list $ .volume) | nindent 2 }}
---
{{ include "skyaid.service" (list $ "storage" 8333) }}
{{- end }}
{{- end }}
