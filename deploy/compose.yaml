# Skilltree on PostgreSQL. Run ./create-credentials once, then `docker compose up --detach`.
name: skilltree

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  skilltree:
    <<: *confined
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    user: "10001:10001"
    init: true
    environment:
      SKILL_TREE_DATABASE_URL: postgres://skilltree:${POSTGRES_PASSWORD:?run ./create-credentials}@database/skilltree
      SKILL_TREE_SECRET_KEY: ${SKILL_TREE_SECRET_KEY:?run ./create-credentials}
      SKILL_TREE_PUBLIC_ORIGIN: ${SKILL_TREE_PUBLIC_ORIGIN:-}
      SKILL_TREE_LOG_FORMAT: json
    # Only this machine reaches it. Put a TLS proxy in front for others.
    ports: ["127.0.0.1:4783:4783"]
    networks: [default, database]
    volumes: ["data:/data"]
    tmpfs: [/tmp]
    depends_on:
      database:
        condition: service_healthy

  database:
    <<: *confined
    image: postgres:17-bookworm
    user: postgres
    environment:
      POSTGRES_USER: skilltree
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run ./create-credentials}
      POSTGRES_INITDB_ARGS: --data-checksums
    networks: [database]
    volumes: ["database:/var/lib/postgresql/data"]
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    healthcheck:
      # Over TCP, since the server that sets a new database up answers on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=skilltree]
      interval: 5s
      retries: 24

networks:
  database:
    internal: true

volumes:
  data:
  database:
