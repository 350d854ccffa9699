{{- $name := include "skyaid.name" . }}
{{- $services := dict }}
{{- range $service, $given := .Values.services }}
  {{- if gt (int $given.minReplicas) (int $given.maxReplicas) }}
    {{- fail (printf "services.%s: minReplicas is above maxReplicas." $service) }}
  {{- end }}
  {{- if and $given.gpus (not $.Values.ray.gpuWorkers.maxReplicas) }}
    {{- fail (printf "services.%s has a share of a GPU, so ray.gpuWorkers.maxReplicas must be above 0." $service) }}
  {{- end }}
  {{- $settings := dict }}
  {{- range $key, $value := $given }}{{ $_ := set $settings (snakecase $key) $value }}{{ end }}
  {{- $_ := set $services $service $settings }}
{{- end }}
{{- $args := merge (dict "services" $services) .Values.settings }}
{{- if .Values.triton.enabled }}{{ $_ := set $args "triton_url" (printf "%s-triton:8001" $name) }}{{ end }}
{{- /* Every node reads the same model folder, and only the CUDA image holds the one that a GPU needs. */}}
{{- $image := ternary .Values.image.cuda .Values.image.cpu (gt (int .Values.ray.gpuWorkers.maxReplicas) 0) }}
apiVersion: ray.io/v1
kind: RayService
metadata: {name: {{ $name }}}
spec:
  serveConfigV2: |
    http_options: {host: 0.0.0.0, port: 8000}
    logging_config: {encoding: JSON, log_level: WARNING, enable_access_log: false}
    applications:
      - name: skyaid
        import_path: skyaid.serving.app:build
        route_prefix: /
        args: {{- toYaml $args | nindent 10 }}
  rayClusterConfig:
    rayVersion: {{ .Values.ray.version | quote }}
    enableInTreeAutoscaling: true
    autoscalerOptions:
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
    authOptions: {mode: token}
    gcsFaultToleranceOptions:
      redisAddress: {{ $name }}-ray-redis:6379
      redisPassword: {valueFrom: {{ include "skyaid.fromSecret" (list . "RAY_REDIS_PASSWORD") }}}
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}
      template:
        metadata:
          labels: {{ include "skyaid.labels" (list . "ray") }}
          # KubeRay ignores a change of the groups' limits, and applies one of the models in place. With these here,
          # either starts a second cluster.
          annotations:
            skyaid/models: {{ .Values.settings.models | default "" | quote }}
            {{- range $kind, $group := dict "cpu" .Values.ray.cpuWorkers "gpu" .Values.ray.gpuWorkers }}
            skyaid/{{ $kind }}-workers: "{{ $group.minReplicas }} to {{ $group.maxReplicas }}"
            {{- end }}
        spec:
          {{- include "skyaid.pod" . | nindent 10 }}
          containers:
            - name: ray
              image: {{ $image | quote }}
              {{- include "skyaid.container" . | nindent 14 }}
              {{- include "skyaid.environment" . | nindent 14 }}
              resources: {{ toJson .Values.ray.head.resources }}
              ports:
                - {name: gcs-server, containerPort: 6379}
                - {name: dashboard, containerPort: 8265}
                - {name: serve, containerPort: 8000}
    workerGroupSpecs:
      {{- range $kind, $group := dict "cpu" .Values.ray.cpuWorkers "gpu" .Values.ray.gpuWorkers }}
      {{- if gt (int $group.minReplicas) (int $group.maxReplicas) }}
        {{- fail (printf "ray.%sWorkers: minReplicas is above maxReplicas." $kind) }}
      {{- end }}
      - groupName: {{ $kind }}
        replicas: {{ $group.minReplicas }}
        minReplicas: {{ $group.minReplicas }}
        maxReplicas: {{ $group.maxReplicas }}
        rayStartParams: {}
        template:
          metadata: {labels: {{ include "skyaid.labels" (list $ "ray") }}}
          spec:
            {{- include "skyaid.pod" $ | nindent 12 }}
            serviceAccountName: {{ $.Values.storage.serviceAccount | default "default" }}
            automountServiceAccountToken: false
            nodeSelector: {{ toJson $group.nodeSelector }}
            tolerations: {{ toJson $group.tolerations }}
            containers:
              - name: ray
                image: {{ $image | quote }}
                {{- include "skyaid.container" $ | nindent 16 }}
                {{- include "skyaid.environment" $ | nindent 16 }}
                resources: {{ toJson $group.resources }}
      {{- end }}
