#!/usr/bin/env bash
# Usage: add.sh NAME TASK INPUT ARGUMENTS-OF-TRAIN...
set -euo pipefail

folder=$(dirname "$0")/$1
task=$2
input=$folder/input.${3##*.}
mkdir "$folder"
cp "$3" "$input"
slpy "$task" train -q -m "$folder/model.slpy" "${@:4}"
slpy "$task" predict -q -m "$folder/model.slpy" "$input" -o "$folder/predicted"
if [[ $task =~ pos|seq|multiclass|rerank ]]; then
    slpy "$task" predict -q -m "$folder/model.slpy" "$input" --nbest 2 -o "$folder/nbest.jsonl"
fi
