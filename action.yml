name: verdict done
description: Checks that a branch holds what it claims, breaks nothing and moves no goal. Posts a summary and SARIF.

inputs:
  since:
    description: Where the work began. By default the base of the pull request, or the commit before a push to the default branch.
    default: ""
  fail-on-review:
    description: Whether a change that needs a person (exit 3) fails the step until a reviewer approves. An outage always fails it.
    default: "true"
  sarif:
    description: "Whether to upload the results to code scanning. That needs the permissions security-events: write and actions: read."
    default: "true"
  package:
    description: The URL or path of a tarball of verdict to install. By default verdict is built from the action's own source.
    default: ""
  shard:
    description: For a job of a matrix, such as 2/4. It runs that part of the tests, and leaves the results in receipts/shards.
    default: ""
  token:
    description: "Reads the pull request's reviews, which needs the permission pull-requests: read. If empty, no review counts."
    default: ${{ github.token }}

outputs:
  result:
    description: done, not-done, needs-review or refused.
    value: ${{ steps.done.outputs.result }}
  summary-file:
    description: The summary in Markdown, for a comment on the pull request.
    value: ${{ steps.done.outputs.summary-file }}
  sarif-file:
    description: The SARIF file. Empty when verdict refused.
    value: ${{ steps.done.outputs.sarif-file }}

runs:
  using: composite
  steps:
    # This comes first, so that the answer is fixed before any of the branch's code runs. verdict never gets the token.
    - name: Read the reviews
      id: approval
      if: inputs.token != '' && inputs.shard == ''
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        NODE_USE_ENV_PROXY: "1"
      run: node "$GITHUB_ACTION_PATH/action/approval.mjs"

    # Outside the repository, so that the branch's .npmrc has no say in what is installed.
    - name: Install verdict
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PACKAGE: ${{ inputs.package }}
      run: |
        if [ -z "$PACKAGE" ]; then
          (cd "$GITHUB_ACTION_PATH" && npm ci --include=dev --ignore-scripts && VERDICT_SKIP_TYPES=1 npm run build)
          mkdir -p verdict/node_modules/.bin
          chmod +x "$GITHUB_ACTION_PATH/dist/verdict.js"
          ln -sf "$GITHUB_ACTION_PATH/dist/verdict.js" verdict/node_modules/.bin/verdict
        else
          if [ -e "$GITHUB_WORKSPACE/$PACKAGE" ]; then PACKAGE=$GITHUB_WORKSPACE/$PACKAGE; fi
          npm install --prefix verdict --ignore-scripts "$PACKAGE"
        fi
        echo "$RUNNER_TEMP/verdict/node_modules/.bin" >> "$GITHUB_PATH"

    # Broken code runs only in a sandbox, which needs user namespaces. Ubuntu 24.04 restricts those by default.
    # The setting is for the whole machine, so it is changed only on GitHub's own throw-away runners.
    - name: Allow the sandbox
      if: runner.os == 'Linux'
      shell: bash
      env:
        MACHINE: ${{ runner.environment }}
      run: |
        can_start() { unshare --map-root-user --mount --net true; }
        if [ "$MACHINE" = github-hosted ] && ! can_start 2>/dev/null; then
          sudo -n sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 || true
        fi
        can_start || echo "::warning::This runner allows no user namespaces, so tests stay unproven. See verdict's docs/done.md."

    - name: Is the work done?
      id: done
      shell: bash
      env:
        SINCE: ${{ inputs.since || github.event.pull_request.base.ref || github.event.merge_group.base_sha }}
        BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        SHARD: ${{ inputs.shard }}
        FAIL_ON_REVIEW: ${{ inputs.fail-on-review }}
        APPROVED_BY: ${{ steps.approval.outputs.by }}
        APPROVAL_NOTE: ${{ steps.approval.outputs.note }}
      run: |
        if [ -z "$SINCE" ]; then
          SINCE=$DEFAULT_BRANCH
          if [ "$GITHUB_REF" = "refs/heads/$DEFAULT_BRANCH" ]; then SINCE=${BEFORE:-HEAD}; fi
        fi
        # Proofs make tests fail on purpose. A runner that saw these variables would post those failures.
        ask=(env -u GITHUB_STEP_SUMMARY -u GITHUB_OUTPUT -u GITHUB_ENV -u GITHUB_PATH verdict "done" --since "$SINCE" --fresh)
        if [ -n "$SHARD" ]; then exec "${ask[@]}" --shard "$SHARD"; fi

        out=$(mktemp -d "$RUNNER_TEMP/verdict-done.XXXXXX")
        code=0
        "${ask[@]}" ${APPROVED_BY:+--approved-by "$APPROVED_BY"} --summary "$out/summary.md" --sarif "$out/verdict.sarif" || code=$?

        case $code in
          0) result="done" ;;
          1) result=not-done ;;
          3) result=needs-review ;;
          *) result=refused ;;
        esac
        # A crash exits 1 and a full disk exits 3, but neither leaves an answer.
        if [ -s "$out/summary.md" ] && [ -s "$out/verdict.sarif" ]; then
          echo "sarif-file=$out/verdict.sarif" >> "$GITHUB_OUTPUT"
        else
          result=refused code=2
          echo "## verdict could not answer. The log of this step says why." > "$out/summary.md"
        fi
        # An outage exits 3 as well, under another heading. No review makes up for a check that did not run.
        if [ "$result" = needs-review ] && [[ $(head -n 1 "$out/summary.md") == "## Needs a person"* ]]; then
          if [ "$FAIL_ON_REVIEW" = false ]; then
            echo "::warning::This branch changes what is verified. Read the summary before you merge."
            code=0
          elif [ -n "$APPROVAL_NOTE" ]; then
            summary=$(cat "$out/summary.md")
            printf '%s\n\n> %s\n%s\n' "${summary%%$'\n'*}" "$APPROVAL_NOTE" "${summary#*$'\n'}" > "$out/summary.md"
          fi
        fi
        cat "$out/summary.md" >> "$GITHUB_STEP_SUMMARY"
        printf 'result=%s\nsummary-file=%s\n' "$result" "$out/summary.md" >> "$GITHUB_OUTPUT"
        exit "$code"

    # A repository without code scanning refuses the upload, which says nothing about the work.
    - name: Upload the SARIF
      if: ${{ !cancelled() && inputs.sarif == 'true' && steps.done.outputs.sarif-file != '' }}
      continue-on-error: true
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.done.outputs.sarif-file }}
        category: verdict-done
