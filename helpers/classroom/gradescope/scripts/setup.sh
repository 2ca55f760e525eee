#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
umask 022
root=${AUTOGRADER_ROOT:-/autograder}
# Outside $root, which is closed to student code.
prefix=${AUTOGRADER_PREFIX:-/opt/scaling-course}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore

# The image's build unpacks the upload from here, and may leave it behind.
upload=${TMPDIR:-/tmp}/autograder.zip
if [ -f "$upload" ]; then chmod go= "$upload"; fi

if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))'; then
  echo "This needs python3, 3.10 or newer. Choose the base image Ubuntu 22.04 or later." >&2
  exit 1
fi
if ! python3 -m pip --version; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install --yes python3-pip
fi

# Ubuntu 22.04's apt has only a release candidate of Python 3.11, so the instructor's version
# comes from conda-forge. py-rattler is the conda project's own client, and its API still changes.
python3 -m pip install --target "$scratch/client" --only-binary :all: py-rattler==0.30.0
PYTHONPATH="$scratch/client" python3 - "$prefix" "$scratch" <<'PYTHON'
import asyncio
import os
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def main(prefix, scratch):
    records = await solve(
        ["conda-forge"],
        ["python @PYTHON@.*", "pip"],
        gateway=Gateway(scratch / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, scratch / "packages", show_progress=False)


asyncio.run(main(*map(Path, sys.argv[1:])))
os._exit(0)  # Python's own shutdown could race with the client's native threads.
PYTHON

install() {
  "$prefix/bin/python" -m pip install --prefer-binary --only-binary "@BINARY@" "$@" < /dev/null
}

# The instructor's own versions, as far as they can be had. The autograder reports any other.
wheel=("$root"/source/*.whl)
pins=$root/source/requirements.txt
if ! install "${wheel[@]}" --requirement "$pins"; then
  while read -r pin; do
    if install --dry-run --no-deps --only-binary :all: "$pin" >&2; then
      echo "$pin"
    else
      echo "${pin%%==*}"
    fi
  done < "$pins" > "$scratch/available.txt"
  sed 's/==.*//' "$pins" > "$scratch/any.txt"
  install "${wheel[@]}" --requirement "$scratch/available.txt" ||
    install "${wheel[@]}" --requirement "$scratch/any.txt"
fi

"$prefix/bin/python" -P -m helpers.classroom.gradescope prepare "$root"
