#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
umask 022
source=$(cd "$(dirname "$0")" && pwd)
root=$(dirname "$source")

# Students' code runs as another user, so Python must not lie in root's home.
python=
for candidate in /usr/{local/,}bin/python3.{13,12,11}; do
    # Ubuntu 22.04's own 3.11 is only a release candidate.
    if "$candidate" -c 'import ensurepip, sys; sys.exit(sys.version_info.releaselevel != "final")' 2>/dev/null; then
        python=$candidate
        break
    fi
done
if [ -z "$python" ] || ! ldconfig -p | grep libseccomp >/dev/null; then
    apt-get update -q
    DEBIAN_FRONTEND=noninteractive apt-get install -qy libseccomp2 python3-venv
fi
if [ -z "$python" ]; then
    /usr/bin/python3 -m venv "$root/tools"
    if "$root/tools/bin/python" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))'; then
        python=/usr/bin/python3
    else
        "$root/tools/bin/pip" install --quiet uv
        export UV_PYTHON_INSTALL_DIR="$root/python"
        "$root/tools/bin/uv" python install --no-bin 3.12
        python=$("$root/tools/bin/uv" python find --managed-python 3.12)
    fi
fi

"$python" -m venv "$root/venv"
"$root/venv/bin/pip" install --quiet -r "$source/requirements.txt"
libraries=$("$root/venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -r "$source/grader" "$libraries/"
chmod -R a+rX "$libraries/grader"
"$root/venv/bin/python" -m compileall -q "$libraries/grader"
