# yaml-language-server: $schema=./schemas/settings.schema.json
version: 1
checkout:
  setup: npm ci --include=dev --ignore-scripts
tests:
  # The files that hold the tests bound to spec/features/. They are listed because our test helpers
  # put criterion ids together, and verdict then runs every file, in case one of them is bound.
  - runner: vitest
    run: >-
      npx vitest run
      test/gates/feature/verify test/verify/freshness test/verify/rebuild test/ledger/audit test/hosts/daemon/watch
    env: { VERDICT_SOURCE_MAPS: "1" }
timeout: 30m
proof:
  budget: 3m
feature:
  map_by: [commits, tests]
source:
  ignore: [docs, README.md]
