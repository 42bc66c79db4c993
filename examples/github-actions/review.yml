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
    concurrency: verdict-review-${{ github.event.pull_request.number }}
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
          # This waits for a run that is under way. One that passes gains nothing from an approval.
          if ! gh run watch "$run" --exit-status --interval 30 > /dev/null; then
            gh run rerun "$run" --failed
          elif [ "$STATE" != approved ]; then
            gh run rerun "$run"
          fi
