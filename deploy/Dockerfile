# From the repository's root:
#   docker build -f deploy/Dockerfile --target cpu -t skyaid:0.1.0 .
#   docker build -f deploy/Dockerfile --target cuda -t skyaid-cuda:0.1.0 .

FROM python:3.14.8-slim-trixie AS installed
# KubeRay's probes call wget, and rasterio's wheel needs libexpat.
RUN apt-get update && apt-get install -y --no-install-recommends libexpat1 redis-server srt-tools wget \
    && rm -rf /var/lib/apt/lists/*
# With this file in its home, Ray does not probe for a cloud's metadata service.
RUN useradd --uid 10001 --create-home skyaid && echo '{}' > /home/skyaid/ray_bootstrap_config.yaml \
    && install -d -o skyaid -m 700 /data
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt '/src[serve]'
ENV RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:9/ OPENBLAS_NUM_THREADS=1
EXPOSE 8000 9000
CMD ["skyaid", "serve", "--host", "0.0.0.0", "--data", "/data"]

FROM installed AS programs
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src/training
RUN for role in detector verifier pose; do skyaid-train program $role --out /models || exit 1; done

# torch's wheels bring CUDA with them. The host needs only NVIDIA's driver and container toolkit.
FROM installed AS cuda
RUN pip install --no-cache-dir --constraint /src/constraints.txt torch
COPY --from=programs --chown=skyaid /models /models
ENV SKYAID_MODELS=/models NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001

FROM installed AS cpu
USER 10001
