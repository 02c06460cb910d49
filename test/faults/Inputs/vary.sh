#!/bin/sh
# Usage: vary.sh PARTS
#
# Links the random program in this folder in several ways, which must all give the same bytes.
set -e
parts=$1
link() {
  LINKER=$(command -v ld.xlto) OPTIONS=--xlto-parts=$parts,$1 OUTPUT=varied.out sh link.sh
}

link --threads=1
mv varied.out first.out
rm -rf cache
for options in --threads=8,--thinlto-jobs=3 --thinlto-cache-dir=cache --thinlto-cache-dir=cache \
  --xlto-report=link.json,--xlto-emit-ir=link.xir,--time-trace; do
  link $options
  cmp first.out varied.out
done
