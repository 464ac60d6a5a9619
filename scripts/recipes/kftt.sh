#!/usr/bin/env bash
# A system for the Kyoto Free Translation Task, from a folder with train, tune, test and titles.tsv.xz.
set -euo pipefail
[ $# -ge 3 ] || { echo "usage: kftt.sh DATA ja-en|en-ja OUT [options of f2s train]" >&2; exit 2; }
data=$1 pair=$2 out=$3
shift 3
exec f2s train --src "${pair%-*}" --trg "${pair#*-}" --out "$out" --dictionary "$data/titles.tsv.xz" \
  --train "$data/train" --dev "$data/tune" --test "$data/test" "$@"
