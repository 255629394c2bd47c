# Build from the repository's root: docker build -f infra/Dockerfile -t stowage .
# The full image has the compilers that SQLite needs where no prebuilt binary fits.
FROM node:22-bookworm AS build
WORKDIR /app
ENV ONNXRUNTIME_NODE_INSTALL=skip
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
# Temporal's worker reads the system's certificates.
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates ffmpeg \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node /data /cache \
  && ln -s /app/bin/stowage.js /usr/local/bin/stowage
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/bin bin
COPY --from=build /app/dist dist
COPY --from=build /app/models/names/head.safetensors models/names/
COPY --from=build /app/models/pairs/delta.safetensors models/pairs/
ENV NODE_ENV=production STOWAGE_DATA=/data STOWAGE_CACHE=/cache STOWAGE_HOST=0.0.0.0
USER node
VOLUME ["/data", "/cache"]
EXPOSE 4100
ENTRYPOINT ["node", "/app/bin/stowage.js"]
CMD ["serve"]
