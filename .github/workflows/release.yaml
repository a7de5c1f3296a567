# A tag such as v0.2.0 builds and tests the release on each platform, and drafts a GitHub release for a person to publish.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Hold the tag to the version
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: mamba-org/setup-micromamba@v2
      - name: Let the image's test make namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: rustup default 1.95
      - run: tools/package
      - run: echo "ADMITD=$PWD/target/$(rustc --print host-tuple)/release/admitd" >>"$GITHUB_ENV"
      - name: Try the action
        uses: ./
        with:
          binary: ${{ env.ADMITD }}
          state: examples/state
          paths: examples/manifests/pod.yaml
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/dist/admitd-*

  draft:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: parts
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          mkdir dist
          # Each Linux runner has packed the same chart.
          for part in parts/*; do cp "$part"/* dist/; done
          (cd dist && sha256sum admitd-* >SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes "See CHANGELOG.md."
