;; Where each kind of variable in an async context ends up.
; RUN: llvm-as %s -o %t.bc && %ld-xlto -shared %t.bc -o %t.so
; RUN: llvm-dwarfdump --debug-info %t.so | FileCheck %s

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @use(ptr)

define swifttailcc void @resume(ptr swiftasync %context) !dbg !10 {
;; It never moves, so the entry value finds it throughout, and no register needs to.
; CHECK: DW_AT_location (DW_OP_GNU_entry_value(DW_OP_reg14 R14), DW_OP_plus_uconst 0x10)
; CHECK-NEXT: DW_AT_name ("fixed")
    #dbg_value(ptr %context, !11, !DIExpression(DW_OP_LLVM_entry_value, 1, DW_OP_plus_uconst, 16, DW_OP_deref), !19)
; CHECK: DW_AT_location (DW_OP_GNU_entry_value(DW_OP_reg14 R14), DW_OP_plus_uconst 0x18, DW_OP_piece 0x4,
; CHECK-SAME: DW_OP_GNU_entry_value(DW_OP_reg14 R14), DW_OP_plus_uconst 0x20, DW_OP_piece 0x4)
; CHECK-NEXT: DW_AT_name ("halves")
    #dbg_value(ptr %context, !12, !DIExpression(DW_OP_LLVM_entry_value, 1, DW_OP_plus_uconst, 24, DW_OP_deref, DW_OP_LLVM_fragment, 0, 32), !19)
    #dbg_value(ptr %context, !12, !DIExpression(DW_OP_LLVM_entry_value, 1, DW_OP_plus_uconst, 32, DW_OP_deref, DW_OP_LLVM_fragment, 32, 32), !19)
;; These two are in their slots for only part of the function.
; CHECK: ): DW_OP_breg14 R14+40)
; CHECK-NEXT: DW_AT_name ("consumed")
    #dbg_value(ptr %context, !13, !DIExpression(DW_OP_LLVM_entry_value, 1, DW_OP_plus_uconst, 40, DW_OP_deref), !19)
; CHECK: ): DW_OP_breg14 R14+48
; CHECK-NEXT: ): DW_OP_breg14 R14+56)
; CHECK-NEXT: DW_AT_name ("moved")
    #dbg_value(ptr %context, !14, !DIExpression(DW_OP_LLVM_entry_value, 1, DW_OP_plus_uconst, 48, DW_OP_deref), !19)
  store volatile i64 1, ptr %context, !dbg !19
    #dbg_value(ptr poison, !13, !DIExpression(), !19)
    #dbg_value(ptr %context, !14, !DIExpression(DW_OP_LLVM_entry_value, 1, DW_OP_plus_uconst, 56, DW_OP_deref), !19)
  %parent = load volatile ptr, ptr %context, !dbg !19
  musttail call swifttailcc void @inlined(ptr swiftasync %parent), !dbg !19
  ret void
}

;; Once this is inlined, its context is not the one that the function was entered with.
; CHECK: DW_TAG_inlined_subroutine
; CHECK-NOT: entry_value
; CHECK: DW_AT_abstract_origin {{.*}}"outer"
define internal swifttailcc void @inlined(ptr swiftasync %context) !dbg !20 {
    #dbg_declare(ptr %context, !21, !DIExpression(DW_OP_LLVM_entry_value, 1, DW_OP_plus_uconst, 64), !29)
  call void @use(ptr %context), !dbg !29
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}
!0 = distinct !DICompileUnit(language: DW_LANG_Swift, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "main.swift", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"Swift ABI Version", i32 7}
!4 = !DISubroutineType(types: !{})
!5 = !DIBasicType(name: "Int", size: 64, encoding: DW_ATE_signed)
!10 = distinct !DISubprogram(name: "resume", file: !1, type: !4, unit: !0, spFlags: DISPFlagDefinition, retainedNodes: !{!11, !12, !13, !14})
!11 = !DILocalVariable(name: "fixed", arg: 1, scope: !10, type: !5)
!12 = !DILocalVariable(name: "halves", arg: 2, scope: !10, type: !5)
!13 = !DILocalVariable(name: "consumed", arg: 3, scope: !10, type: !5)
!14 = !DILocalVariable(name: "moved", arg: 4, scope: !10, type: !5)
!19 = !DILocation(line: 1, scope: !10)
!20 = distinct !DISubprogram(name: "inlined", file: !1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!21 = !DILocalVariable(name: "outer", scope: !20, type: !5)
!29 = !DILocation(line: 2, scope: !20)
