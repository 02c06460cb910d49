#!/bin/sh
# What the stand-ins share.

# `xlto run` takes the line "compiled" to mean that the build has made bitcode.
log() {
  [ ! -w "${XLTO_RUN_LOG:-}" ] || printf '%s\n' "$1" >>"$XLTO_RUN_LOG"
}

# Gives `xlto run` the reason why xlto has no part in a step.
left_alone() {
  log "# $1"
}

left_unoptimized() {
  left_alone "Unoptimized code is left alone. To use xlto, build for release, or with -O2."
}

# Takes the stand-ins off PATH, so that a wrapper of the user's cannot come back to them.
restore_path() {
  rest=$PATH: kept=
  while [ -n "$rest" ]; do
    folder=${rest%%:*} rest=${rest#*:}
    case $folder in */lib/xlto/compilers) ;; *) kept=$kept$folder: ;; esac
  done
  PATH=${kept%:}
}

# Sets $own to the program named $1 that the user has put ahead of the system's, or to nothing.
# Sets $cache if PATH reaches it through one of ccache's links, or the like.
# shellcheck disable=SC2034
find_own() {
  own='' cache='' rest=$PATH:
  while [ -n "$rest" ]; do
    folder=${rest%%:*} rest=${rest#*:}
    found=${folder:-.}/$1
    if [ ! -f "$found" ] || [ ! -x "$found" ]; then continue; fi
    case ${folder%/} in /usr/bin | /bin) return ;; esac
    real=$found
    [ ! -L "$found" ] || real=$(readlink -f -- "$found")
    case ${real##*/} in
    ccache | sccache | distcc) cache=${cache:-$real} ;;
    *) own=$found && return ;;
    esac
  done
}

# Prints the major version of the compiler "$@" if it is a Clang for Linux, and adds -wasm if it is for WebAssembly.
clang_version() {
  "$@" --version 2>/dev/null </dev/null |
    sed -n '/clang version [0-9]/{s/.*clang version \([0-9]*\).*/\1/;h;}; /^Target: .*-emscripten/q
      /^Target: .*linux/{x;p;q;}; /^Target: wasm32/{x;s/$/-wasm/p;q;}'
}

# Asks Clang which linker the command "$@" would run, which a wrapper, -B or PATH may have chosen. Sets $linker to that,
# or to nothing if xlto may take its place: the system's default, or lld. Fails if the command links nothing.
find_linker() {
  jobs=$(restore_path && "$@" '-###' 2>&1 </dev/null)
  linker=${jobs##*'
 "'}
  case $linker in *'"--eh-frame-hdr"'*) linker=${linker%%'" "'*} ;; *) linker='' && return 1 ;; esac
  case $linker in
  /usr/bin/ld | /bin/ld | /usr/bin/*-ld | /bin/*-ld | /usr/bin/../lib/gcc*/ld | /usr/lib/gcc*/ld | */ld.xlto | */xlto/linker/ld.lld) linker= ;;
  # Swift's Clang is built to prefer gold.
  */ld.gold) case "$*" in *-fuse-ld=gold* | *ld.gold*) ;; *) case $jobs in *github.com/swiftlang/*) linker= ;; esac ;; esac ;;
  # A script is the user's own, whatever its name.
  */ld.lld | */ld.lld-*) [ "$(head -c2 -- "$linker" | tr -d '\0')" = '#!' ] || linker= ;;
  esac
}

left_to_linker() {
  left_alone "The build chooses its own linker, $1. xlto takes the place of only the default one, or of lld."
}
