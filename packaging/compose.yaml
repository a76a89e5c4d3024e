# `docker compose up -d bot` plays on Lichess, and `docker compose up -d site` hosts the built-in server.
# Any setting can be a variable here, such as TRAPCHESS_CHALLENGES__MAX_GAMES.
name: trapchess

x-common: &common
  build:
    context: .
    dockerfile: Containerfile
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Again here, since an image in the OCI format cannot carry one.
  healthcheck:
    test: [CMD, /usr/bin/trapchess, status]
    interval: 30s
    timeout: 10s
    start_period: 20s

services:
  bot:
    <<: *common
    command: [run]
    environment:
      TRAPCHESS_DIFFICULTY: adaptive
    secrets: [token]
    volumes: ["bot:/data"]
    # Running games are played on for shutdown.drain, two minutes.
    stop_grace_period: 150s

  site:
    <<: *common
    command: [serve]
    ports: ["127.0.0.1:8642:8642"]
    volumes: ["site:/data"]
    stop_grace_period: 30s

secrets:
  token:
    file: ./token

volumes:
  bot:
  site:
