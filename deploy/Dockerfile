# From the top of the checkout: docker build --file deploy/Dockerfile --tag skilltree .
FROM rust:1.95-slim-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo xtask dist \
    && mkdir /opt/skilltree \
    && tar --extract --file target/dist/*.tar.gz --directory /opt/skilltree --strip-components 1

FROM debian:bookworm-slim
# git and ssh are for importing repositories, and curl is for the health check.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 skilltree \
    && useradd --uid 10001 --gid 10001 --home-dir /data --no-create-home skilltree \
    && install --directory --owner 10001 --group 10001 --mode 700 /data
COPY --from=build /opt/skilltree /opt/skilltree
ENV PATH=/opt/skilltree:$PATH \
    SKILL_TREE_DATA_DIR=/data/library \
    SKILL_TREE_CACHE_DIR=/data/cache
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 4783
HEALTHCHECK CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:4783/healthz"]
ENTRYPOINT ["skilltree"]
CMD ["serve", "--host", "0.0.0.0", "--no-open"]
