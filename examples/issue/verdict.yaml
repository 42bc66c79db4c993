version: 1
tests:
  run: node --test test/price.test.mjs
issue:
  commands:
    - node --check src/price.mjs
