#!/usr/bin/env bash
# Rebuilds the shipped models: training/rebuild.sh DATA [teacher] [base] [en] [es] [fast]
# DATA holds moral/<corpus>/ and hate/<corpus>/, each with train, dev and test .jsonl.gz.
# A stopped run carries on from its checkpoint.
set -euo pipefail
data=$(cd "$1" && pwd)
shift
cd "$(dirname "$0")/.."
built=build/models
weights=src/rhetorica/weights

english="moral/mftc moral/mfrc moral/stormfront hate/dynahate hate/hatexplain hate/measuring_hate_speech hate/davidson hate/stormfront"
spanish="hate/hascosva hate/offendes"
shared="moral/mftc moral/mfrc moral/stormfront hate/dynahate hate/measuring_hate_speech $spanish"

# train RECIPE OUTPUT "TRAIN CORPORA" "DEV CORPORA" "TEST CORPORA" [FILES AND OPTIONS]
train() {
  local rows=() dev=() test=() corpus
  for corpus in $3; do rows+=("$data/$corpus/train.jsonl.gz"); done
  for corpus in $4; do dev+=("$data/$corpus/dev.jsonl.gz"); done
  for corpus in $5; do test+=("$data/$corpus/test.jsonl.gz"); done
  rhetorica train "$1" "${rows[@]}" "${@:6}" --dev "${dev[@]}" --test "${test[@]}" \
    --terms training/terms.toml -o "$built/$2"
}

for step in ${*:-teacher base en es fast}; do
  case $step in
    teacher)
      # No Spanish corpus has moral labels, so a bilingual teacher carries them over from English.
      train encoder teacher "$shared" "$shared" "$shared" training/written/{en,es}.tsv --languages es,en \
        --encoder sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 \
        --vocabulary 32000 --freeze-embeddings --epochs 1 --learning-rate 1e-4
      ;;
    base)
      train encoder base "$english" "$english" "$english" training/written/en.tsv --languages en
      ;;
    en)
      # One more epoch on the poles, while teachers hold the other labels steady.
      train encoder default/en "moral/mftc hate/stormfront" "$english" "$english" training/written/en.tsv \
        --languages en --encoder $built/base --teacher $built/base --teacher $built/teacher \
        --epochs 1 --learning-rate 8e-5
      python training/ship.py $built/default/en $weights/default/en
      ;;
    es)
      train encoder default/es "$spanish hate/dynahate" "$spanish" hate/hascosva training/written/es.tsv \
        --languages es --encoder $built/teacher --teacher $built/teacher \
        --layers 6 --freeze-embeddings --epochs 2 --learning-rate 1.5e-4
      python training/ship.py $built/default/es $weights/default/es
      ;;
    fast)
      train fast fast "$english $spanish" "$english $spanish" "$english hate/hascosva" \
        training/written/{en,es}.tsv --languages en,es --teacher default
      python training/ship.py $built/fast $weights/fast
      ;;
    *) echo "There is no step $step." >&2; exit 2 ;;
  esac
done
