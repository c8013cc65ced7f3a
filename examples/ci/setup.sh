#!/usr/bin/env bash
# Gradescope runs this once, to build the image. Zip it with run_autograder and a wheel of mixlab.
set -euo pipefail
apt-get update
apt-get install -y python3.11 python3.11-venv # in Gradescope's Ubuntu 22.04 image
python3.11 -m venv /autograder/venv
/autograder/venv/bin/pip install /autograder/source/mixlab-*.whl
