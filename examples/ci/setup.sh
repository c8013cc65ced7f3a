#!/usr/bin/env bash
# Gradescope runs this once, to build the image. Zip it with run_autograder and a wheel of mixlab.
set -euo pipefail
apt-get update
apt-get install -y python3-venv
# The image's own Python may be older than mixlab needs, so uv fetches one.
python3 -m venv /autograder/uv
/autograder/uv/bin/pip install uv
/autograder/uv/bin/uv venv --python 3.12 /autograder/venv
/autograder/uv/bin/uv pip install --python /autograder/venv /autograder/source/mixlab-*.whl
