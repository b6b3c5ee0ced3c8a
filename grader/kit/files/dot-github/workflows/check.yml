name: Check
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  public-cases:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "$python"
          cache: pip
      - run: python -m pip install --quiet -r requirements.txt
      - run: python check.py --junit junit.xml
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: junit
          path: junit.xml
