#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
umask 022
source=$(cd "$(dirname "$0")" && pwd)
home=${BJ_TOURNEY_HOME:-/opt/bj-tourney}

# Add what your students' programs need to this list. A Java dealer needs the kill of procps.
export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends \
    build-essential default-jdk-headless nodejs procps python3-venv ca-certificates

# The image's own Python is too old, so uv finds or fetches the version that wrote this file. It
# must lie outside root's home, since students' programs run as another user.
python3 -m venv "$home-uv"
"$home-uv/bin/pip" install --quiet uv
export UV_PYTHON_INSTALL_DIR="$home-python"
if ! "$home-uv/bin/uv" venv --no-project --python "$(cat "$source/python-version")" "$home"; then
    apt-get install -y --no-install-recommends python3.11 python3.11-venv
    python3.11 -m venv --clear "$home"
fi
"$home/bin/python" -m ensurepip
"$home/bin/python" -m pip install --quiet --requirement "$source/requirements.txt"
packages=$("$home/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -r "$source/blackjack" "$packages"
chmod -R a+rX,go-w "$packages/blackjack"
"$home/bin/python" -m compileall -q "$packages/blackjack"
chmod 700 "$source"

# Grade a correct player, so that a broken image fails now and not at a student's submission.
trial=$(mktemp -d)
mkdir "$trial/submission"
cp "$source/blackjack/bots/starters/ace_five.c" "$trial/submission/bjplayer.c"
ln -s "$source" "$trial/source"
cp "$source/run_autograder" "$trial"
sh "$trial/run_autograder"
"$home/bin/python" - "$trial/results/results.json" <<'END'
import json, sys
first = json.load(open(sys.argv[1]))["tests"][0]
sys.exit(first["status"] != "passed" and f"A correct player did not start: {first['output']}")
END
rm -r "$trial"
