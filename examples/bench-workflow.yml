# Benches a student's player on every push, and fails if it faults or plays badly.
# Copy this file to .github/workflows/bench.yml in the student's repository, and set the three
# values under `env`.
name: Bench

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

env:
  # Where pip finds bj-tourney: git+https://HOST/OWNER/REPOSITORY.git@TAG
  BJ_TOURNEY_SOURCE: ""
  # The command that starts the player, such as "python3 bot.py".
  PLAYER: ./bjplayer
  # The best chart has an edge of about -2.4%, and copying the dealer -5.7%.
  MIN_EDGE: "-3%"

jobs:
  bench:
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
        run: python -m pip install "${BJ_TOURNEY_SOURCE:?set it to a git URL in this workflow}"

      - name: Build the player
        if: hashFiles('GNUmakefile', 'makefile', 'Makefile') != ''
        run: make

      - name: Bench the player
        run: |
          bj-tourney bench "$PLAYER" --seed 1 --min-edge "$MIN_EDGE" --out bench \
            --html bench/report.html --junit bench/junit.xml --markdown "$GITHUB_STEP_SUMMARY"

      - name: Keep the run and its reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: bench
          path: bench
