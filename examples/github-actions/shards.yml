# done.yml for a suite that is too slow for one machine. Copy it to .github/workflows/done.yml, beside review.yml,
# and replace OWNER and COMMIT with verdict's repository and commit.
name: verdict done

on:
  # Never pull_request_target: verifying runs the branch's commands.
  pull_request:
    types: [opened, synchronize, reopened, edited] # Without "edited", a pass would outlive a change of base.
  merge_group:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with: { fetch-depth: 0, persist-credentials: false }
      - uses: actions/setup-node@v5
        with: { node-version: 22, package-manager-cache: false }
      # Set up the tools that your tests need, here and in the job below.
      - uses: OWNER/verdict@COMMIT
        with:
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: verdict-shard-${{ matrix.shard }}
          path: receipts/shards/${{ matrix.shard }}-of-${{ strategy.job-total }}.json
          overwrite: true

  # Make this the required check. GitHub counts a skipped job as passed, so it always runs.
  done:
    needs: shard
    if: ${{ always() }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions: { contents: read, pull-requests: read, security-events: write, actions: read }
    steps:
      - uses: actions/checkout@v5
        with: { fetch-depth: 0, persist-credentials: false }
      - uses: actions/setup-node@v5
        with: { node-version: 22, package-manager-cache: false }
      - uses: actions/download-artifact@v5
        with: { pattern: verdict-shard-*, path: receipts/shards, merge-multiple: true }
      - uses: OWNER/verdict@COMMIT
