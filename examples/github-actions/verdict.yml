# Verifies every criterion, in shards, and can sign the receipts. For pull requests alone, done.yml is shorter.
# Copy to .github/workflows/, and write a tarball URL or a git URL of verdict at VERDICT_PACKAGE.
name: verdict

on:
  # Never pull_request_target: verifying runs the branch's commands.
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  # Write it here: a pull request from a fork may get no repository variables.
  VERDICT_PACKAGE: ""

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # Claims are read from the whole history.
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Install verdict
        run: &install |
          npm install --prefix "$RUNNER_TEMP/verdict" "${VERDICT_PACKAGE:?Write the URL of verdict at the top of this workflow}"
          echo "$RUNNER_TEMP/verdict/node_modules/.bin" >> "$GITHUB_PATH"
      # Proofs run broken code only in a sandbox, which needs user namespaces. Ubuntu 24.04 restricts those by default.
      - name: Allow the sandbox
        env:
          MACHINE: ${{ runner.environment }}
        run: |
          if [ "$MACHINE" = github-hosted ] && ! unshare --map-root-user --mount --net true; then
            sudo -n sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          fi
      # --fresh carries nothing from the branch's own receipts, which anyone who can push could have written.
      - name: Verify this shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: verdict verify --all --shard "$SHARD" --no-judge --fresh
      # A shard that failed or refused a subject still hands over what it has.
      - name: Pack the new receipts
        if: ${{ !cancelled() }}
        env:
          PART: ${{ matrix.shard }}
        run: |
          mkdir -p receipts
          git add --force receipts
          git diff --cached --name-only -z --no-renames --diff-filter=A "$GITHUB_SHA" -- receipts > "$RUNNER_TEMP/new"
          tar --create --null --files-from "$RUNNER_TEMP/new" --file "$RUNNER_TEMP/receipts-$PART.tar"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: receipts-${{ matrix.shard }}
          path: ${{ runner.temp }}/receipts-${{ matrix.shard }}.tar
          overwrite: true

  # Make this the required check. GitHub counts a skipped job as passed, so it always runs.
  verdict:
    needs: verify
    if: ${{ always() }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Install verdict
        run: *install
      - uses: actions/download-artifact@v5
        with:
          pattern: receipts-*
          path: ${{ runner.temp }}/shards
          merge-multiple: true
      - name: Unite the receipts
        run: for part in "$RUNNER_TEMP"/shards/*.tar; do tar --extract --file "$part"; done
      - name: Audit the ledger
        if: ${{ !cancelled() }}
        run: verdict audit --since "$BASE"
      - name: Check every criterion
        if: ${{ !cancelled() }}
        run: verdict check --strict
      # Where a shard died or refused a subject, `check` has seen only the branch's own receipt for it.
      - name: Require every shard
        if: ${{ always() }}
        env:
          SHARDS: ${{ needs.verify.result }}
        run: test "$SHARDS" = success
      - name: Write the reports
        if: ${{ !cancelled() }}
        env:
          SHARDS: ${{ needs.verify.result }}
        run: |
          if [ "$SHARDS" != success ]; then
            echo "**A shard did not pass. A pass below may come from a receipt that CI did not make.**" >> "$GITHUB_STEP_SUMMARY"
          fi
          verdict report --format html --output "$RUNNER_TEMP/verdicts.html"
          verdict report --format markdown --since "$BASE" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: verdicts
          path: ${{ runner.temp }}/verdicts.html
          overwrite: true

  # Optional: signs the receipts that CI made for the main branch. Whatever runs beside a key can sign anything, so this
  # job runs none of the repository's code. To turn it on, make an environment "signing" that only main may use, give it
  # the secret VERDICT_SIGNING_KEY, list the public key under signers:, and set the variable VERDICT_SIGN to true.
  sign:
    needs: verdict
    if: ${{ github.event_name == 'push' && vars.VERDICT_SIGN == 'true' }}
    environment: signing
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Install verdict
        working-directory: ${{ runner.temp }}
        run: *install
      - uses: actions/download-artifact@v5
        with:
          pattern: receipts-*
          path: ${{ runner.temp }}/shards
          merge-multiple: true
      # The shards ran the repository's code, so nothing but receipts/ is taken from them.
      - name: Unite the receipts
        run: |
          for part in "$RUNNER_TEMP"/shards/*.tar; do
            if [ -n "$(tar --list --file "$part")" ]; then tar --extract --file "$part" receipts; fi
          done
      - name: Sign
        env:
          KEY: ${{ secrets.VERDICT_SIGNING_KEY }}
        run: |
          verdict sign --key <(printenv KEY)
          tar --create --file "$RUNNER_TEMP/signed-receipts.tar" receipts
      - uses: actions/upload-artifact@v4
        with:
          name: signed-receipts
          path: ${{ runner.temp }}/signed-receipts.tar
          overwrite: true
