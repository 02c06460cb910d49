; ModuleID = 'main.ll'
source_filename = "main.ll"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%swift.type = type { i64 }
%T3Lib1SV = type <{ %TSi, %TSi }>
%TSi = type <{ i64 }>

@"$s3Lib1SVN" = external global %swift.type, align 8
@"$s3Lib1SVAA1PAAWP" = external global ptr, align 8
@"\01l_entry_point" = private constant { i32, i32 } { i32 trunc (i64 sub (i64 ptrtoint (ptr @main to i64), i64 ptrtoint (ptr @"\01l_entry_point" to i64)) to i32), i32 0 }, section "swift5_entry", align 4
@__swift_reflection_version = linkonce_odr hidden constant i16 3
@llvm.used = appending global [3 x ptr] [ptr @"\01l_entry_point", ptr @__swift_reflection_version, ptr @main], section "llvm.metadata"

define protected noundef i32 @main(i32 %0, ptr readnone captures(none) %1) #0 {
entry:
  %2 = alloca %T3Lib1SV, align 8
  %3 = tail call swiftcc { i64, i64 } @"$s3Lib1SVACycfC"()
  %4 = extractvalue { i64, i64 } %3, 0
  %5 = extractvalue { i64, i64 } %3, 1
  call void @llvm.lifetime.start.p0(i64 16, ptr nonnull %2)
  store i64 %4, ptr %2, align 8
  %.y = getelementptr inbounds nuw i8, ptr %2, i64 8
  store i64 %5, ptr %.y, align 8
  call swiftcc void @"$s3Lib4usePyyxAA1PRzlF"(ptr noalias nonnull %2, ptr nonnull @"$s3Lib1SVN", ptr nonnull @"$s3Lib1SVAA1PAAWP")
  call void @llvm.lifetime.end.p0(i64 16, ptr nonnull %2)
  ret i32 0
}

declare swiftcc { i64, i64 } @"$s3Lib1SVACycfC"() local_unnamed_addr #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(i64 immarg, ptr captures(none)) #1

declare swiftcc void @"$s3Lib4usePyyxAA1PRzlF"(ptr noalias, ptr, ptr) local_unnamed_addr #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(i64 immarg, ptr captures(none)) #1

attributes #0 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx16,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }

!swift.module.flags = !{!0}
!llvm.module.flags = !{!1, !2, !3, !4, !5}
!llvm.dependent-libraries = !{!6, !7, !8, !9, !10, !11, !12, !13, !14}

!0 = !{!"standard-library", i1 false}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{i32 4, !"Objective-C Garbage Collection", i32 100861696}
!5 = !{i32 1, !"Swift Version", i32 7}
!6 = !{!"swiftCore"}
!7 = !{!"swift_StringProcessing"}
!8 = !{!"swift_RegexParser"}
!9 = !{!"swift_Concurrency"}
!10 = !{!"swiftGlibc"}
!11 = !{!"m"}
!12 = !{!"pthread"}
!13 = !{!"util"}
!14 = !{!"dl"}
