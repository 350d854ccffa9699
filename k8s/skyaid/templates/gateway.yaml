{{- $name := include "skyaid.name" . }}
{{- $scheme := ternary "HTTPS" "HTTP" (ne .Values.gateway.tlsSecret "") }}
apiVersion: apps/v1
kind: Deployment
metadata: {{ include "skyaid.metadata" (list . "gateway") }}
spec:
  selector: {matchLabels: {{ include "skyaid.labels" (list . "gateway") }}}
  template:
    metadata: {labels: {{ include "skyaid.labels" (list . "gateway") }}}
    spec:
      {{- include "skyaid.pod" . | nindent 6 }}
      serviceAccountName: {{ .Values.storage.serviceAccount | default "default" }}
      automountServiceAccountToken: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {{ include "skyaid.labels" (list . "gateway") }}}
      containers:
        - name: gateway
          image: {{ .Values.image.cpu | quote }}
          command: [skyaid, gateway, --host, 0.0.0.0, --serve-url, "http://{{ $name }}-serve-svc:8000"]
          {{- include "skyaid.container" . | nindent 10 }}
          {{- include "skyaid.environment" . | nindent 10 }}
            {{- range $key, $value := .Values.settings }}
            - name: SKYAID_{{ upper $key }}
              value: {{ if kindIs "float64" $value }}{{ toJson $value | quote }}{{ else }}{{ join "," $value | quote }}{{ end }}
            {{- end }}
          {{- if .Values.gateway.tlsSecret }}
            - {name: SKYAID_TLS_CERT, value: /tls/tls.crt}
            - {name: SKYAID_TLS_KEY, value: /tls/tls.key}
          volumeMounts: [{name: tls, mountPath: /tls, readOnly: true}]
          {{- end }}
          ports: [{name: rest, containerPort: 8000}, {name: grpc, containerPort: 9000}]
          resources: {{ toJson .Values.gateway.resources }}
          # Not /readyz: while the services are away, a gateway still takes uploads and gives results.
          readinessProbe: {httpGet: {path: /healthz, port: rest, scheme: {{ $scheme }}}, periodSeconds: 5, timeoutSeconds: 3}
          livenessProbe: {httpGet: {path: /healthz, port: rest, scheme: {{ $scheme }}}, failureThreshold: 6, timeoutSeconds: 5}
          lifecycle: {preStop: {exec: {command: [sleep, "5"]}}}
      {{- with .Values.gateway.tlsSecret }}
      volumes: [{name: tls, secret: {secretName: {{ quote . }}}}]
      {{- end }}
---
apiVersion: v1
kind: Service
metadata: {{ include "skyaid.metadata" (list . "gateway") }}
spec:
  type: {{ .Values.gateway.serviceType }}
  selector: {{ include "skyaid.labels" (list . "gateway") }}
  ports:
    - {name: rest, port: 8000, targetPort: rest}
    - {name: grpc, port: 9000, targetPort: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{ include "skyaid.metadata" (list . "gateway") }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $name }}-gateway}
  minReplicas: {{ .Values.gateway.minReplicas }}
  maxReplicas: {{ .Values.gateway.maxReplicas }}
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]
