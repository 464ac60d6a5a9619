#!/usr/bin/env bash
# Train the couplet system from the folder rhyme-sv, into the model folder OUT.
set -euo pipefail
[ $# -ge 2 ] || { echo "usage: couplet.sh DATA OUT [options of f2s restyle train couplet]" >&2; exit 2; }
data=$1 out=$2
shift 2
exec f2s restyle train couplet --verse "$data/verse.train.txt.xz" --prose "$data/prose.train.txt.xz" \
  --lexicon "$data/lexicon-folkets.tsv.xz" --lexicon "$data/lexicon-wikipron.tsv.xz" \
  --lexicon "$data/lexicon-espeak.tsv.xz" --out "$out" "$@"
