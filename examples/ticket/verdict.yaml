version: 1
tests:
  run: node --test --test-reporter=junit --test-reporter-destination=junit.xml
  junit: junit.xml
lint: node --check src/slug.js
