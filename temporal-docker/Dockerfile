# Postrider's image, for any one role. Its context is the repository's root.
FROM node:22-trixie-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN mkdir /app && tar -xzf "$(npm pack --silent)" -C /app --strip-components=1 && cp package-lock.json /app
WORKDIR /app
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:22-trixie-slim
# The client is for `postrider backup`. It is of version 17, as the server in compose.yaml is.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl postgresql-client \
  && rm -rf /var/lib/apt/lists/* \
  && ln -s /app/dist/cli/main.js /usr/local/bin/postrider \
  && install -d -o node -g node -m 700 /var/lib/postrider /var/lib/postrider/archives /var/lib/postrider/backups
COPY --from=build /app /app
USER node
WORKDIR /var/lib/postrider
ENV POSTRIDER_HOST=0.0.0.0 POSTRIDER_HEALTH_PORT=8081 POSTRIDER_ARCHIVE_DIR=/var/lib/postrider/archives
ENTRYPOINT ["postrider"]
