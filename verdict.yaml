# yaml-language-server: $schema=./schemas/settings.schema.json
version: 1
checkout:
  setup: npm ci --include=dev --ignore-scripts
tests:
  # The files that hold the tests bound to spec/features/.
  run: >-
    npx vitest run --reporter=junit --outputFile=junit.xml
    test/feature/verify.test.ts test/engine/freshness.test.ts test/engine/rebuild.test.ts
    test/ledger/audit.test.ts test/daemon/watch.test.ts
  junit: junit.xml
timeout: 30m
feature:
  map_by: [commits, tests]
source:
  ignore: [docs, README.md]
