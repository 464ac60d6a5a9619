#!/usr/bin/env bash
# Train the formality system from the folder formality-en, into the model folder OUT.
set -euo pipefail
[ $# -ge 2 ] || { echo "usage: formality.sh DATA OUT [options of f2s restyle train formality]" >&2; exit 2; }
data=$1 out=$2
shift 2
exec f2s restyle train formality --lang id --pairs "$data/stif-id.train.tsv.xz" \
  --informal "$data/stif-id.informal.txt.xz" --out "$out" "$@"
