{{- if .Values.triton.enabled }}
{{- $resources := deepCopy .Values.triton.resources }}
{{- with .Values.triton.gpus }}{{ $_ := merge $resources (dict "limits" (dict "nvidia.com/gpu" .)) }}{{ end }}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{ include "skyaid.metadata" (list . "triton") }}
spec:
  serviceName: {{ include "skyaid.name" . }}-triton
  replicas: {{ .Values.triton.replicas }}
  podManagementPolicy: Parallel
  selector: {matchLabels: {{ include "skyaid.labels" (list . "triton") }}}
  template:
    metadata: {labels: {{ include "skyaid.labels" (list . "triton") }}}
    spec:
      {{- include "skyaid.pod" . | nindent 6 }}
      automountServiceAccountToken: false
      nodeSelector: {{ toJson .Values.triton.nodeSelector }}
      tolerations: {{ toJson .Values.triton.tolerations }}
      initContainers:
        - name: models
          image: {{ .Values.image.cpu | quote }}
          command: [skyaid, models, triton, /data/repository, --models, {{ .Values.settings.models | default "starter" | quote }}]
          {{- include "skyaid.container" . | nindent 10 }}
          volumeMounts: [{name: data, mountPath: /data}]
      containers:
        - name: triton
          image: {{ .Values.triton.image | quote }}
          command: [tritonserver, --model-repository=/data/repository]
          {{- include "skyaid.container" . | nindent 10 }}
          ports: [{name: http, containerPort: 8000}, {name: grpc, containerPort: 8001}]
          resources: {{ toJson $resources }}
          startupProbe: {httpGet: {path: /v2/health/ready, port: http}, periodSeconds: 5, failureThreshold: 60}
          readinessProbe: {httpGet: {path: /v2/health/ready, port: http}, timeoutSeconds: 3}
          livenessProbe: {httpGet: {path: /v2/health/live, port: http}, failureThreshold: 6, timeoutSeconds: 5}
          volumeMounts: [{name: data, mountPath: /data, readOnly: true}, {name: shm, mountPath: /dev/shm}]
      volumes: [{name: shm, emptyDir: {medium: Memory, sizeLimit: {{ .Values.triton.shmSize }}}}]
  {{- include "skyaid.claim" (list . .Values.triton.volume) | nindent 2 }}
---
{{ include "skyaid.service" (list . "triton" 8001) }}
  clusterIP: None # so that each replica's channel balances over the pods
{{- end }}
