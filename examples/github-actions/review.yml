# Runs done.yml again when a review is given or withdrawn. A new run would add a second check, and leave the old one red.
# A pull request from a fork gets a read-only token, so there the reviewer presses "Re-run all jobs".
name: verdict review

on:
  pull_request_review:
    types: [submitted, dismissed]

permissions:
  checks: read # To wait for a run.
  actions: write # This job checks nothing out, and runs none of the branch's code.

jobs:
  rerun:
    if: github.event.review.state != 'commented' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # A waiting job is replaced by the next of its group, and an approval must not replace a dismissal.
    concurrency: verdict-review-${{ github.event.pull_request.number }}-${{ github.event.review.state }}
    env:
      GH_TOKEN: ${{ github.token }}
      GH_ENTERPRISE_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.server_url }}/${{ github.repository }}
      COMMIT: ${{ github.event.pull_request.head.sha }}
      STATE: ${{ github.event.review.state }}
    steps:
      - run: |
          run=$(gh run list --workflow done.yml --event pull_request --commit "$COMMIT" --json databaseId --jq '.[0].databaseId // empty')
          if [ -z "$run" ]; then exit 0; fi
          passed=true
          gh run watch "$run" --exit-status --interval 30 > /dev/null || passed=false
          if [ "$STATE" != approved ]; then
            gh run rerun "$run"
          elif [ "$passed" = false ]; then
            gh run rerun "$run" --failed
          fi
