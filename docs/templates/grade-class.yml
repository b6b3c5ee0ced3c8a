# For the staff's private course repository, as .github/workflows/grade-class.yml.
# It needs repos.txt, with one OWNER/NAME a line, and a secret CLASS_TOKEN that can read them.
name: Grade the class
on:
  workflow_dispatch:
    inputs:
      assignment:
        description: The assignment's name
        required: true
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-latest
    env:
      ASSIGNMENT: ${{ inputs.assignment }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # One line: the path of the grader's wheel in this repository, or its git address.
      - run: python -m pip install --quiet -r grader-requirements.txt
      - name: Fetch the students' repositories
        env:
          GH_TOKEN: ${{ secrets.CLASS_TOKEN }}
        run: |
          tr -d '\r' < repos.txt | while read -r repo || [ -n "$repo" ]; do
            [ -z "$repo" ] || gh repo clone "$repo" "$RUNNER_TEMP/class/${repo//\//+}" -- --depth 1
          done
      - run: grader grade "$ASSIGNMENT" "$RUNNER_TEMP/class" --out record
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: record
          path: record
