# Copy this and review.yml to .github/workflows/, and replace OWNER and COMMIT with verdict's repository and commit.
name: verdict done

on:
  # Never pull_request_target: verifying runs the branch's commands.
  pull_request:
    types: [opened, synchronize, reopened, edited] # Without "edited", a pass would outlive a change of base.
  merge_group:

permissions:
  contents: read
  pull-requests: read # To read the reviews.
  security-events: write # For the SARIF upload.
  actions: read # For the SARIF upload, in a private repository.

jobs:
  # Make this the required check.
  done:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The merge base and the claims are read from the history.
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false # In a pnpm project, the cache would need pnpm before it is installed.
      # Set up here the tools that your tests need, such as pnpm, uv or Go.
      - uses: OWNER/verdict@COMMIT
