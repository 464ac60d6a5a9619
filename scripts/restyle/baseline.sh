#!/usr/bin/env bash
# The forest-to-string system as a baseline for formality, on the Japanese pairs of the folder formality-en.
set -euo pipefail
[ $# -eq 3 ] && [[ $2 =~ ^(in)?formal$ ]] || { echo "usage: baseline.sh DATA formal|informal OUT" >&2; exit 2; }
data=$(realpath "$1")
if [ "$2" = formal ]; then from=1 to=2; else from=2 to=1; fi
mkdir "$3"
cd "$3"

for set in train dev test; do
  xzcat "$data/cocoa-ja.$set.tsv.xz" | cut -f $from | f2s tokenize --lang ja -o $set.source
  xzcat "$data/cocoa-ja.$set.tsv.xz" | cut -f $to | tee $set.reference | f2s tokenize --lang ja -o $set.target
done
f2s parse --lang ja --tokenized -i train.source -o train.trees
f2s align train.source train.target -o train.align
f2s lm train train.target -o lm.bin
f2s extract train.trees train.target train.align -o rules.bin
for set in dev test; do f2s parse --lang ja --tokenized --format egret -i $set.source -o $set.forests; done
model=(--rules rules.bin --lm lm.bin --input-format egret)
f2s tune "${model[@]}" -i dev.forests --ref dev.target -o weights
f2s decode "${model[@]}" --weights weights -i test.forests | f2s detokenize --lang ja -o test.output

# BLEU by character, as f2s restyle evaluate gives it.
for text in output reference; do
  python -c 'import sys; [print(*"".join(line.split())) for line in sys.stdin]' <test.$text >$text.characters
done
f2s score output.characters --ref reference.characters --lang ja --tokenized
