#!/usr/bin/env bash
# Train the quatrain system from the folder poems-zh, into the model folder OUT.
set -euo pipefail
[ $# -ge 2 ] || { echo "usage: quatrain.sh DATA OUT [options of f2s restyle train quatrain]" >&2; exit 2; }
data=$1 out=$2
shift 2
exec f2s restyle train quatrain --poems "$data/quatrains.train.txt.xz" --rhymes "$data/pingshui.tsv.xz" \
  --prose "$data/prose-retold.train.txt.xz" --prose "$data/prose-luxun.train.txt.xz" --out "$out" "$@"
