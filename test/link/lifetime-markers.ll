; Swift's LLVM may mark the lifetime of a choice of slots, which LLVM 22 refuses to compile.
; RUN: llvm-as --disable-verify %s -o %t.bc
; RUN: not --crash ld.lld %t.bc -e main -o %t.lld
; RUN: %cc-xlto -Wl,%t.bc -o %t && %t
; RUN: xlto opt %t.bc -S -o - | not grep 'call.*lifetime'

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main(i32 %argc) {
  %a = alloca i32
  %b = alloca i32
  %one = icmp eq i32 %argc, 1
  %slot = select i1 %one, ptr %a, ptr %b
  call void @llvm.lifetime.start.p0(ptr %slot)
  store i32 0, ptr %slot
  %result = load i32, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret i32 %result
}
