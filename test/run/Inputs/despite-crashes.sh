#!/bin/sh
# Runs a build again if SwiftPM crashes in libdispatch, as 6.3's Swift Build often does, with or without xlto.
for _ in 1 2 3 4 5 6 7 8 9 10; do
  output=$("$@" 2>&1)
  status=$?
  case $output in *'swiftbuild: Segmentation fault'*) ;; *) break ;; esac
done
printf '%s\n' "$output"
exit "$status"
