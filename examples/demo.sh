#!/usr/bin/env bash
# Every task on the sample data. `make demo` runs this in a copy of data_samples/.
set -euo pipefail

show() {
    printf '\n$ %s\n' "$1"
    eval "$1"
}

show "slpy pipeline train train.conllu -m en.slpy -q"
show "echo 'My sister opened the window.' | slpy pipeline predict -m en.slpy -q"
show "slpy pipeline evaluate -m en.slpy test.conllu -q"

show "slpy pos train train.conllu -m pos.slpy -q"
show "slpy pos predict -m pos.slpy test.conllu -q | slpy pos evaluate test.conllu -"

show "slpy dep train train.conllu -m dep.slpy -q"
show "slpy pos predict -m pos.slpy test.conllu -q | slpy dep predict -m dep.slpy -q | slpy dep evaluate test.conllu -"

show "slpy seq train entities.train.txt -m entities.slpy -q"
show "slpy seq predict -m entities.slpy entities.test.txt -q | slpy seq evaluate -"

show "slpy multiclass train topics.train.tsv -m topics.slpy --costs topics.cost -q"
show "slpy multiclass predict -m topics.slpy topics.test.tsv -q | slpy multiclass evaluate topics.test.tsv - --costs topics.cost"

show "slpy rerank train rerank.train.txt -m rerank.slpy -q"
show "slpy rerank predict -m rerank.slpy rerank.test.txt -q | slpy rerank evaluate rerank.test.txt -"
