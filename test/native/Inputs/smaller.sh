# smaller.sh PERCENT OURS THEIRS: the code of OURS is under that share of THEIRS.
set -e
code() { llvm-size -A "$1" | awk '$1 == ".text" { print $2 }'; }
ours=$(code "$2")
theirs=$(code "$3")
echo "$ours of $theirs bytes: $((ours * 100 / theirs))%"
test $((ours * 100)) -lt $((theirs * $1))
