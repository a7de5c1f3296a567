# From the repository's root: docker build --file deploy/Dockerfile --tag admitd:0.2.0 .
# Add --build-arg ADMITD_COMMIT=$(git rev-parse --short=12 HEAD) for `admitd --version` to name the commit.
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
ARG ADMITD_COMMIT
RUN cargo build --release --locked --no-default-features

# The C library and the public certificate authorities, with no shell.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /src/target/release/admitd /usr/local/bin/admitd
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/admitd"]
CMD ["--help"]
