# A GitHub Actions workflow for a repository of manifests. Copy it to .github/workflows/.
name: plan
on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  plan:
    # The runner must have moor and gh on its PATH, and reach the cluster.
    runs-on: self-hosted
    # The kubeconfig can write, so strangers' branches get none.
    if: github.event.pull_request.head.repo.full_name == github.repository
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          # HEAD is the pull request merged into its target, and HEAD^1 that target.
          fetch-depth: 2

      - name: Lint
        run: moor lint

      - name: Test the policies
        run: moor policy test policies/

      - name: Plan
        env:
          KUBECONFIG_TEXT: ${{ secrets.PLAN_KUBECONFIG }}
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          dir=$(mktemp -d)
          trap 'rm -rf "$dir"' EXIT
          printenv KUBECONFIG_TEXT > "$dir/kubeconfig"
          code=0
          moor plan --kubeconfig "$dir/kubeconfig" --base 'HEAD^1' --policy policies/ -o markdown > "$dir/plan.md" || code=$?
          if [ -s "$dir/plan.md" ]; then
            gh pr comment "$NUMBER" --body-file "$dir/plan.md"
          fi
          # 2 is a change, which is what a pull request is for.
          [ "$code" = 0 ] || [ "$code" = 2 ]
