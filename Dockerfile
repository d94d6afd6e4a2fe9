# One image for every service. The GPU worker builds it with a CUDA index for torch.
FROM python:3.11-slim-bookworm AS build
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PATH=/opt/foodrisk/bin:$PATH PIP_NO_CACHE_DIR=1
RUN python -m venv /opt/foodrisk && pip install --index-url "$TORCH_INDEX" torch==2.13.0
COPY . /source
RUN pip install "/source[s3]"

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home foodrisk \
    && install --directory --owner foodrisk --group foodrisk --mode 700 /data /backups
COPY --from=build /opt/foodrisk /opt/foodrisk
ENV PATH=/opt/foodrisk/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    FOODRISK_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/home/foodrisk/.cache/numba
USER foodrisk
WORKDIR /home/foodrisk
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=20s --start-period=60s CMD ["foodrisk", "health", "web"]
CMD ["foodrisk", "serve", "--host", "0.0.0.0"]
