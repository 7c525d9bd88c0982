# On every push: checks the player, measures its skill, and checks the dealer if there is one.
# The reports are on the page of the workflow's run.
name: Check

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

env:
  # Where pip finds bj-tourney: git+https://HOST/OWNER/REPOSITORY.git@TAG
  BJ_TOURNEY_SOURCE: ""
  # A player fails if its edge is clearly lower. The best chart has about -2.4%.
  MIN_EDGE: "-3%"
  # For a card counter, such as "0.5%". It needs --max-bet in GAME, in the Makefile.
  MIN_BET_GAIN: ""

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"

      - name: Install bj-tourney
        id: install
        run: python -m pip install "${BJ_TOURNEY_SOURCE:?set it to a git URL in this workflow}"

      # Keep these steps apart. --markdown replaces its file, and each step has a file of its own.
      - name: Check the player
        run: make check OPTIONS="--markdown '$GITHUB_STEP_SUMMARY'"

      - name: Bench the player
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: |
          rm -rf runs/bench
          make bench OPTIONS="--markdown '$GITHUB_STEP_SUMMARY' --seed 1 --min-edge $MIN_EDGE \
            ${MIN_BET_GAIN:+--min-bet-gain $MIN_BET_GAIN} \
            --out runs/bench --html runs/bench/report.html --junit runs/bench/junit.xml"

      - name: Check the dealer
        if: >-
          !cancelled() && steps.install.outcome == 'success'
          && hashFiles('bjdealer.c', 'bjdealer.py', 'BjDealer.java') != ''
        run: make check-dealer OPTIONS="--markdown '$GITHUB_STEP_SUMMARY'"

      - name: Keep the bench and its reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: bench
          path: runs/bench
