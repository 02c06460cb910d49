; ModuleID = 'Lib.ll'
source_filename = "Lib.ll"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%swift.protocol_conformance_descriptor = type { i32, i32, i32, i32 }
%swift.protocol_requirement = type { i32, i32 }
%swift.vwtable = type { ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, i64, i64, i32, i32 }
%swift.protocolref = type { i32 }
%swift.type_metadata_record = type { i32 }
%swift.type = type { i64 }
%swift.metadata_response = type { ptr, i64 }

@".str.17.S.foo was called\0A" = private unnamed_addr constant [18 x i8] c"S.foo was called\0A\00"
@".str.26.S.unusedMethod was called\0A" = private unnamed_addr constant [27 x i8] c"S.unusedMethod was called\0A\00"
@".str.26.UnusedType.foo was called\0A" = private unnamed_addr constant [27 x i8] c"UnusedType.foo was called\0A\00"
@".str.35.UnusedType.unusedMethod was called\0A" = private unnamed_addr constant [36 x i8] c"UnusedType.unusedMethod was called\0A\00"
@"$s3Lib1SVAA1PAAMc" = protected constant %swift.protocol_conformance_descriptor { i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib1PMp" to i64), i64 ptrtoint (ptr @"$s3Lib1SVAA1PAAMc" to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib1SVMn" to i64), i64 ptrtoint (ptr getelementptr inbounds (%swift.protocol_conformance_descriptor, ptr @"$s3Lib1SVAA1PAAMc", i32 0, i32 1) to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib1SVAA1PAAWP" to i64), i64 ptrtoint (ptr getelementptr inbounds (%swift.protocol_conformance_descriptor, ptr @"$s3Lib1SVAA1PAAMc", i32 0, i32 2) to i64)) to i32), i32 0 }, section ".rodata", no_sanitize_address, align 4
@"$s3Lib1SVAA1PAAWP" = protected constant [3 x ptr] [ptr @"$s3Lib1SVAA1PAAMc", ptr @"$s3Lib1SVAA1PA2aDP3fooyyFTW", ptr @"$s3Lib1SVAA1PA2aDP12unusedMethodyyFTW"], align 8
@"$s3Lib10UnusedTypeVAA1PAAMc" = protected constant %swift.protocol_conformance_descriptor { i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib1PMp" to i64), i64 ptrtoint (ptr @"$s3Lib10UnusedTypeVAA1PAAMc" to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib10UnusedTypeVMn" to i64), i64 ptrtoint (ptr getelementptr inbounds (%swift.protocol_conformance_descriptor, ptr @"$s3Lib10UnusedTypeVAA1PAAMc", i32 0, i32 1) to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib10UnusedTypeVAA1PAAWP" to i64), i64 ptrtoint (ptr getelementptr inbounds (%swift.protocol_conformance_descriptor, ptr @"$s3Lib10UnusedTypeVAA1PAAMc", i32 0, i32 2) to i64)) to i32), i32 0 }, section ".rodata", no_sanitize_address, align 4
@"$s3Lib10UnusedTypeVAA1PAAWP" = protected constant [3 x ptr] [ptr @"$s3Lib10UnusedTypeVAA1PAAMc", ptr @"$s3Lib10UnusedTypeVAA1PA2aDP3fooyyFTW", ptr @"$s3Lib10UnusedTypeVAA1PA2aDP12unusedMethodyyFTW"], align 8
@"symbolic $s3Lib1PP" = linkonce_odr hidden constant <{ [9 x i8], i8 }> <{ [9 x i8] c"$s3Lib1PP", i8 0 }>, section "swift5_typeref", no_sanitize_address, align 2
@"$s3Lib1P_pMF" = internal constant { i32, i32, i16, i16, i32 } { i32 trunc (i64 sub (i64 ptrtoint (ptr @"symbolic $s3Lib1PP" to i64), i64 ptrtoint (ptr @"$s3Lib1P_pMF" to i64)) to i32), i32 0, i16 4, i16 12, i32 0 }, section "swift5_fieldmd", no_sanitize_address, align 4
@.str.3.Lib = private constant [4 x i8] c"Lib\00"
@"$s3LibMXM" = linkonce_odr hidden constant <{ i32, i32, i32 }> <{ i32 0, i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr @.str.3.Lib to i64), i64 ptrtoint (ptr getelementptr inbounds (<{ i32, i32, i32 }>, ptr @"$s3LibMXM", i32 0, i32 2) to i64)) to i32) }>, section ".rodata", no_sanitize_address, align 4
@.str.1.P = private constant [2 x i8] c"P\00"
@"$s3Lib1PMp" = protected constant <{ i32, i32, i32, i32, i32, i32, %swift.protocol_requirement, %swift.protocol_requirement }> <{ i32 65603, i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3LibMXM" to i64), i64 ptrtoint (ptr getelementptr inbounds (<{ i32, i32, i32, i32, i32, i32, %swift.protocol_requirement, %swift.protocol_requirement }>, ptr @"$s3Lib1PMp", i32 0, i32 1) to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @.str.1.P to i64), i64 ptrtoint (ptr getelementptr inbounds (<{ i32, i32, i32, i32, i32, i32, %swift.protocol_requirement, %swift.protocol_requirement }>, ptr @"$s3Lib1PMp", i32 0, i32 2) to i64)) to i32), i32 0, i32 2, i32 0, %swift.protocol_requirement { i32 17, i32 0 }, %swift.protocol_requirement { i32 17, i32 0 } }>, section ".rodata", no_sanitize_address, align 4
@"$s3Lib1SVWV" = internal constant %swift.vwtable { ptr @__swift_memcpy16_8, ptr @__swift_noop_void_return, ptr @__swift_memcpy16_8, ptr @__swift_memcpy16_8, ptr @__swift_memcpy16_8, ptr @__swift_memcpy16_8, ptr @"$s3Lib1SVwet", ptr @"$s3Lib1SVwst", i64 16, i64 16, i32 7, i32 0 }, align 8
@.str.1.S = private constant [2 x i8] c"S\00"
@"$s3Lib1SVMn" = protected constant <{ i32, i32, i32, i32, i32, i32, i32 }> <{ i32 81, i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3LibMXM" to i64), i64 ptrtoint (ptr getelementptr inbounds (<{ i32, i32, i32, i32, i32, i32, i32 }>, ptr @"$s3Lib1SVMn", i32 0, i32 1) to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @.str.1.S to i64), i64 ptrtoint (ptr getelementptr inbounds (<{ i32, i32, i32, i32, i32, i32, i32 }>, ptr @"$s3Lib1SVMn", i32 0, i32 2) to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib1SVMa" to i64), i64 ptrtoint (ptr getelementptr inbounds (<{ i32, i32, i32, i32, i32, i32, i32 }>, ptr @"$s3Lib1SVMn", i32 0, i32 3) to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib1SVMF" to i64), i64 ptrtoint (ptr getelementptr inbounds (<{ i32, i32, i32, i32, i32, i32, i32 }>, ptr @"$s3Lib1SVMn", i32 0, i32 4) to i64)) to i32), i32 2, i32 2 }>, section ".rodata", no_sanitize_address, align 4
@"$s3Lib1SVMf" = internal constant <{ ptr, ptr, i64, ptr, i32, i32 }> <{ ptr null, ptr @"$s3Lib1SVWV", i64 512, ptr @"$s3Lib1SVMn", i32 0, i32 8 }>, align 8
@"symbolic _____ 3Lib1SV" = linkonce_odr hidden constant <{ i8, i32, i8 }> <{ i8 1, i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib1SVMn" to i64), i64 ptrtoint (ptr getelementptr inbounds (<{ i8, i32, i8 }>, ptr @"symbolic _____ 3Lib1SV", i32 0, i32 1) to i64)) to i32), i8 0 }>, section "swift5_typeref", no_sanitize_address, align 2
@"symbolic Si" = linkonce_odr hidden constant <{ [2 x i8], i8 }> <{ [2 x i8] c"Si", i8 0 }>, section "swift5_typeref", no_sanitize_address, align 2
@anon.d15d3679b6b89a46368ddc4c111a11c6.0 = private constant [2 x i8] c"x\00", section "swift5_reflstr", no_sanitize_address
@anon.d15d3679b6b89a46368ddc4c111a11c6.1 = private constant [2 x i8] c"y\00", section "swift5_reflstr", no_sanitize_address
@"$s3Lib1SVMF" = internal constant { i32, i32, i16, i16, i32, i32, i32, i32, i32, i32, i32 } { i32 trunc (i64 sub (i64 ptrtoint (ptr @"symbolic _____ 3Lib1SV" to i64), i64 ptrtoint (ptr @"$s3Lib1SVMF" to i64)) to i32), i32 0, i16 0, i16 12, i32 2, i32 2, i32 trunc (i64 sub (i64 ptrtoint (ptr @"symbolic Si" to i64), i64 ptrtoint (ptr getelementptr inbounds ({ i32, i32, i16, i16, i32, i32, i32, i32, i32, i32, i32 }, ptr @"$s3Lib1SVMF", i32 0, i32 6) to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @anon.d15d3679b6b89a46368ddc4c111a11c6.0 to i64), i64 ptrtoint (ptr getelementptr inbounds ({ i32, i32, i16, i16, i32, i32, i32, i32, i32, i32, i32 }, ptr @"$s3Lib1SVMF", i32 0, i32 7) to i64)) to i32), i32 2, i32 trunc (i64 sub (i64 ptrtoint (ptr @"symbolic Si" to i64), i64 ptrtoint (ptr getelementptr inbounds ({ i32, i32, i16, i16, i32, i32, i32, i32, i32, i32, i32 }, ptr @"$s3Lib1SVMF", i32 0, i32 9) to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @anon.d15d3679b6b89a46368ddc4c111a11c6.1 to i64), i64 ptrtoint (ptr getelementptr inbounds ({ i32, i32, i16, i16, i32, i32, i32, i32, i32, i32, i32 }, ptr @"$s3Lib1SVMF", i32 0, i32 10) to i64)) to i32) }, section "swift5_fieldmd", no_sanitize_address, align 4
@"$s3Lib10UnusedTypeVWV" = internal constant %swift.vwtable { ptr @__swift_memcpy24_8, ptr @__swift_noop_void_return, ptr @__swift_memcpy24_8, ptr @__swift_memcpy24_8, ptr @__swift_memcpy24_8, ptr @__swift_memcpy24_8, ptr @"$s3Lib10UnusedTypeVwet", ptr @"$s3Lib10UnusedTypeVwst", i64 24, i64 24, i32 7, i32 0 }, align 8
@.str.10.UnusedType = private constant [11 x i8] c"UnusedType\00"
@"$s3Lib10UnusedTypeVMn" = protected constant <{ i32, i32, i32, i32, i32, i32, i32 }> <{ i32 81, i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3LibMXM" to i64), i64 ptrtoint (ptr getelementptr inbounds (<{ i32, i32, i32, i32, i32, i32, i32 }>, ptr @"$s3Lib10UnusedTypeVMn", i32 0, i32 1) to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @.str.10.UnusedType to i64), i64 ptrtoint (ptr getelementptr inbounds (<{ i32, i32, i32, i32, i32, i32, i32 }>, ptr @"$s3Lib10UnusedTypeVMn", i32 0, i32 2) to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib10UnusedTypeVMa" to i64), i64 ptrtoint (ptr getelementptr inbounds (<{ i32, i32, i32, i32, i32, i32, i32 }>, ptr @"$s3Lib10UnusedTypeVMn", i32 0, i32 3) to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib10UnusedTypeVMF" to i64), i64 ptrtoint (ptr getelementptr inbounds (<{ i32, i32, i32, i32, i32, i32, i32 }>, ptr @"$s3Lib10UnusedTypeVMn", i32 0, i32 4) to i64)) to i32), i32 3, i32 2 }>, section ".rodata", no_sanitize_address, align 4
@"$s3Lib10UnusedTypeVMf" = internal constant <{ ptr, ptr, i64, ptr, i32, i32, i32, [4 x i8] }> <{ ptr null, ptr @"$s3Lib10UnusedTypeVWV", i64 512, ptr @"$s3Lib10UnusedTypeVMn", i32 0, i32 8, i32 16, [4 x i8] zeroinitializer }>, align 8
@"symbolic _____ 3Lib10UnusedTypeV" = linkonce_odr hidden constant <{ i8, i32, i8 }> <{ i8 1, i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib10UnusedTypeVMn" to i64), i64 ptrtoint (ptr getelementptr inbounds (<{ i8, i32, i8 }>, ptr @"symbolic _____ 3Lib10UnusedTypeV", i32 0, i32 1) to i64)) to i32), i8 0 }>, section "swift5_typeref", no_sanitize_address, align 2
@anon.d15d3679b6b89a46368ddc4c111a11c6.2 = private constant [2 x i8] c"z\00", section "swift5_reflstr", no_sanitize_address
@"$s3Lib10UnusedTypeVMF" = internal constant { i32, i32, i16, i16, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32 } { i32 trunc (i64 sub (i64 ptrtoint (ptr @"symbolic _____ 3Lib10UnusedTypeV" to i64), i64 ptrtoint (ptr @"$s3Lib10UnusedTypeVMF" to i64)) to i32), i32 0, i16 0, i16 12, i32 3, i32 2, i32 trunc (i64 sub (i64 ptrtoint (ptr @"symbolic Si" to i64), i64 ptrtoint (ptr getelementptr inbounds ({ i32, i32, i16, i16, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32 }, ptr @"$s3Lib10UnusedTypeVMF", i32 0, i32 6) to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @anon.d15d3679b6b89a46368ddc4c111a11c6.0 to i64), i64 ptrtoint (ptr getelementptr inbounds ({ i32, i32, i16, i16, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32 }, ptr @"$s3Lib10UnusedTypeVMF", i32 0, i32 7) to i64)) to i32), i32 2, i32 trunc (i64 sub (i64 ptrtoint (ptr @"symbolic Si" to i64), i64 ptrtoint (ptr getelementptr inbounds ({ i32, i32, i16, i16, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32 }, ptr @"$s3Lib10UnusedTypeVMF", i32 0, i32 9) to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @anon.d15d3679b6b89a46368ddc4c111a11c6.1 to i64), i64 ptrtoint (ptr getelementptr inbounds ({ i32, i32, i16, i16, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32 }, ptr @"$s3Lib10UnusedTypeVMF", i32 0, i32 10) to i64)) to i32), i32 2, i32 trunc (i64 sub (i64 ptrtoint (ptr @"symbolic Si" to i64), i64 ptrtoint (ptr getelementptr inbounds ({ i32, i32, i16, i16, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32 }, ptr @"$s3Lib10UnusedTypeVMF", i32 0, i32 12) to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @anon.d15d3679b6b89a46368ddc4c111a11c6.2 to i64), i64 ptrtoint (ptr getelementptr inbounds ({ i32, i32, i16, i16, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32 }, ptr @"$s3Lib10UnusedTypeVMF", i32 0, i32 13) to i64)) to i32) }, section "swift5_fieldmd", no_sanitize_address, align 4
@"$s3Lib1PHr" = private constant %swift.protocolref { i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib1PMp" to i64), i64 ptrtoint (ptr @"$s3Lib1PHr" to i64)) to i32) }, section "swift5_protocols", no_sanitize_address, align 4
@"$s3Lib1SVAA1PAAHc" = private constant i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib1SVAA1PAAMc" to i64), i64 ptrtoint (ptr @"$s3Lib1SVAA1PAAHc" to i64)) to i32), section "swift5_protocol_conformances", no_sanitize_address, align 4
@"$s3Lib10UnusedTypeVAA1PAAHc" = private constant i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib10UnusedTypeVAA1PAAMc" to i64), i64 ptrtoint (ptr @"$s3Lib10UnusedTypeVAA1PAAHc" to i64)) to i32), section "swift5_protocol_conformances", no_sanitize_address, align 4
@"$s3Lib1SVHn" = private constant %swift.type_metadata_record { i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib1SVMn" to i64), i64 ptrtoint (ptr @"$s3Lib1SVHn" to i64)) to i32) }, section "swift5_type_metadata", no_sanitize_address, align 4
@"$s3Lib10UnusedTypeVHn" = private constant %swift.type_metadata_record { i32 trunc (i64 sub (i64 ptrtoint (ptr @"$s3Lib10UnusedTypeVMn" to i64), i64 ptrtoint (ptr @"$s3Lib10UnusedTypeVHn" to i64)) to i32) }, section "swift5_type_metadata", no_sanitize_address, align 4
@__swift_reflection_version = linkonce_odr hidden constant i16 3
@llvm.used = appending global [32 x ptr] [ptr @"$s3Lib10UnusedTypeV12unusedMethodyyF", ptr @"$s3Lib10UnusedTypeV1xSivpfi", ptr @"$s3Lib10UnusedTypeV1ySivpfi", ptr @"$s3Lib10UnusedTypeV1zSivpfi", ptr @"$s3Lib10UnusedTypeV3fooyyF", ptr @"$s3Lib10UnusedTypeVAA1PAAHc", ptr @"$s3Lib10UnusedTypeVAA1PAAMc", ptr @"$s3Lib10UnusedTypeVAA1PAAWP", ptr @"$s3Lib10UnusedTypeVHn", ptr @"$s3Lib10UnusedTypeVMF", ptr @"$s3Lib10UnusedTypeVMa", ptr @"$s3Lib10UnusedTypeVMn", ptr @"$s3Lib10UnusedTypeVN", ptr @"$s3Lib1PHr", ptr @"$s3Lib1PMp", ptr @"$s3Lib1PTL", ptr @"$s3Lib1P_pMF", ptr @"$s3Lib1SV12unusedMethodyyF", ptr @"$s3Lib1SV1xSivpfi", ptr @"$s3Lib1SV1ySivpfi", ptr @"$s3Lib1SV3fooyyF", ptr @"$s3Lib1SVAA1PAAHc", ptr @"$s3Lib1SVAA1PAAMc", ptr @"$s3Lib1SVAA1PAAWP", ptr @"$s3Lib1SVACycfC", ptr @"$s3Lib1SVHn", ptr @"$s3Lib1SVMF", ptr @"$s3Lib1SVMa", ptr @"$s3Lib1SVMn", ptr @"$s3Lib1SVN", ptr @"$s3Lib4usePyyxAA1PRzlF", ptr @__swift_reflection_version], section "llvm.metadata"

@"$s3Lib1PTL" = protected alias %swift.protocol_requirement, getelementptr (%swift.protocol_requirement, ptr getelementptr inbounds (<{ i32, i32, i32, i32, i32, i32, %swift.protocol_requirement, %swift.protocol_requirement }>, ptr @"$s3Lib1PMp", i32 0, i32 6), i32 -1)
@"$s3Lib1SVN" = protected alias %swift.type, getelementptr inbounds (<{ ptr, ptr, i64, ptr, i32, i32 }>, ptr @"$s3Lib1SVMf", i32 0, i32 2)
@"$s3Lib10UnusedTypeVN" = protected alias %swift.type, getelementptr inbounds (<{ ptr, ptr, i64, ptr, i32, i32, i32, [4 x i8] }>, ptr @"$s3Lib10UnusedTypeVMf", i32 0, i32 2)

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none)
define protected swiftcc noundef i64 @"$s3Lib1SV1xSivpfi"() #0 {
entry:
  ret i64 0
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none)
define protected swiftcc noundef i64 @"$s3Lib1SV1ySivpfi"() #0 {
entry:
  ret i64 0
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none)
define protected swiftcc { i64, i64 } @"$s3Lib1SVACycfC"() #0 {
entry:
  ret { i64, i64 } zeroinitializer
}

; Function Attrs: nofree
define protected swiftcc void @"$s3Lib1SV3fooyyF"(i64 %0, i64 %1) #1 {
entry:
  %2 = tail call i64 @write(i32 1, ptr nonnull @".str.17.S.foo was called\0A", i64 17)
  ret void
}

; Function Attrs: nofree optsize
declare noundef i64 @write(i32 noundef, ptr noundef readonly captures(none), i64 noundef) local_unnamed_addr #2

; Function Attrs: nofree
define protected swiftcc void @"$s3Lib1SV12unusedMethodyyF"(i64 %0, i64 %1) #1 {
entry:
  %2 = tail call i64 @write(i32 1, ptr nonnull @".str.26.S.unusedMethod was called\0A", i64 26)
  ret void
}

define linkonce_odr hidden swiftcc void @"$s3Lib1SVAA1PA2aDP3fooyyFTW"(ptr noalias swiftself captures(none) dereferenceable(16) %0, ptr %Self, ptr %SelfWitnessTable) #3 {
entry:
  %1 = tail call i64 @write(i32 1, ptr nonnull @".str.17.S.foo was called\0A", i64 17) #9
  ret void
}

define linkonce_odr hidden swiftcc void @"$s3Lib1SVAA1PA2aDP12unusedMethodyyFTW"(ptr noalias swiftself captures(none) dereferenceable(16) %0, ptr %Self, ptr %SelfWitnessTable) #3 {
entry:
  %1 = tail call i64 @write(i32 1, ptr nonnull @".str.26.S.unusedMethod was called\0A", i64 26) #9
  ret void
}

define protected swiftcc void @"$s3Lib4usePyyxAA1PRzlF"(ptr noalias %0, ptr %T, ptr %T.P) #3 {
entry:
  %1 = getelementptr inbounds nuw i8, ptr %T.P, i64 8
  %2 = load ptr, ptr %1, align 8, !invariant.load !15
  tail call swiftcc void %2(ptr noalias swiftself %0, ptr %T, ptr %T.P)
  ret void
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none)
define protected swiftcc noundef i64 @"$s3Lib10UnusedTypeV1xSivpfi"() #0 {
entry:
  ret i64 0
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none)
define protected swiftcc noundef i64 @"$s3Lib10UnusedTypeV1ySivpfi"() #0 {
entry:
  ret i64 0
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none)
define protected swiftcc noundef i64 @"$s3Lib10UnusedTypeV1zSivpfi"() #0 {
entry:
  ret i64 0
}

; Function Attrs: nofree
define protected swiftcc void @"$s3Lib10UnusedTypeV3fooyyF"(i64 %0, i64 %1, i64 %2) #1 {
entry:
  %3 = tail call i64 @write(i32 1, ptr nonnull @".str.26.UnusedType.foo was called\0A", i64 26)
  ret void
}

; Function Attrs: nofree
define protected swiftcc void @"$s3Lib10UnusedTypeV12unusedMethodyyF"(i64 %0, i64 %1, i64 %2) #1 {
entry:
  %3 = tail call i64 @write(i32 1, ptr nonnull @".str.35.UnusedType.unusedMethod was called\0A", i64 35)
  ret void
}

define linkonce_odr hidden swiftcc void @"$s3Lib10UnusedTypeVAA1PA2aDP3fooyyFTW"(ptr noalias swiftself captures(none) dereferenceable(24) %0, ptr %Self, ptr %SelfWitnessTable) #3 {
entry:
  %1 = tail call i64 @write(i32 1, ptr nonnull @".str.26.UnusedType.foo was called\0A", i64 26) #9
  ret void
}

define linkonce_odr hidden swiftcc void @"$s3Lib10UnusedTypeVAA1PA2aDP12unusedMethodyyFTW"(ptr noalias swiftself captures(none) dereferenceable(24) %0, ptr %Self, ptr %SelfWitnessTable) #3 {
entry:
  %1 = tail call i64 @write(i32 1, ptr nonnull @".str.35.UnusedType.unusedMethod was called\0A", i64 35) #9
  ret void
}

; Function Attrs: nounwind
define linkonce_odr hidden ptr @__swift_memcpy16_8(ptr %0, ptr %1, ptr %2) #4 {
entry:
  tail call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(16) %0, ptr noundef nonnull align 8 dereferenceable(16) %1, i64 16, i1 false)
  ret ptr %0
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #5

; Function Attrs: nounwind
define linkonce_odr hidden void @__swift_noop_void_return(ptr %0, ptr %1) #4 {
entry:
  ret void
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: read)
define internal i32 @"$s3Lib1SVwet"(ptr noalias readonly captures(none) %value, i32 %numEmptyCases, ptr readnone captures(none) %S) #6 {
entry:
  %0 = icmp eq i32 %numEmptyCases, 0
  br i1 %0, label %9, label %1

1:                                                ; preds = %entry
  %2 = getelementptr inbounds nuw i8, ptr %value, i64 16
  %3 = load i8, ptr %2, align 1
  %4 = icmp eq i8 %3, 0
  br i1 %4, label %9, label %5

5:                                                ; preds = %1
  %6 = load i128, ptr %value, align 1
  %7 = trunc i128 %6 to i32
  %8 = add i32 %7, 1
  br label %9

9:                                                ; preds = %entry, %1, %5
  %10 = phi i32 [ %8, %5 ], [ 0, %1 ], [ 0, %entry ]
  ret i32 %10
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write)
define internal void @"$s3Lib1SVwst"(ptr noalias writeonly captures(none) %value, i32 %whichCase, i32 %numEmptyCases, ptr readnone captures(none) %S) #7 {
entry:
  %0 = getelementptr inbounds nuw i8, ptr %value, i64 16
  %.not = icmp eq i32 %numEmptyCases, 0
  %1 = icmp eq i32 %whichCase, 0
  br i1 %1, label %2, label %3

2:                                                ; preds = %entry
  br i1 %.not, label %6, label %.sink.split

3:                                                ; preds = %entry
  %4 = add i32 %whichCase, -1
  %5 = zext i32 %4 to i128
  store i128 %5, ptr %value, align 8
  br i1 %.not, label %6, label %.sink.split

.sink.split:                                      ; preds = %3, %2
  %.sink = phi i8 [ 0, %2 ], [ 1, %3 ]
  store i8 %.sink, ptr %0, align 8
  br label %6

6:                                                ; preds = %.sink.split, %3, %2
  ret void
}

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(none)
define protected swiftcc %swift.metadata_response @"$s3Lib1SVMa"(i64 %0) #8 {
entry:
  ret %swift.metadata_response { ptr getelementptr inbounds (<{ ptr, ptr, i64, ptr, i32, i32 }>, ptr @"$s3Lib1SVMf", i32 0, i32 2), i64 0 }
}

; Function Attrs: nounwind
define linkonce_odr hidden ptr @__swift_memcpy24_8(ptr %0, ptr %1, ptr %2) #4 {
entry:
  tail call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(24) %0, ptr noundef nonnull align 8 dereferenceable(24) %1, i64 24, i1 false)
  ret ptr %0
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: read)
define internal i32 @"$s3Lib10UnusedTypeVwet"(ptr noalias readonly captures(none) %value, i32 %numEmptyCases, ptr readnone captures(none) %UnusedType) #6 {
entry:
  %0 = icmp eq i32 %numEmptyCases, 0
  br i1 %0, label %9, label %1

1:                                                ; preds = %entry
  %2 = getelementptr inbounds nuw i8, ptr %value, i64 24
  %3 = load i8, ptr %2, align 1
  %4 = icmp eq i8 %3, 0
  br i1 %4, label %9, label %5

5:                                                ; preds = %1
  %6 = load i192, ptr %value, align 1
  %7 = trunc i192 %6 to i32
  %8 = add i32 %7, 1
  br label %9

9:                                                ; preds = %entry, %1, %5
  %10 = phi i32 [ %8, %5 ], [ 0, %1 ], [ 0, %entry ]
  ret i32 %10
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write)
define internal void @"$s3Lib10UnusedTypeVwst"(ptr noalias writeonly captures(none) %value, i32 %whichCase, i32 %numEmptyCases, ptr readnone captures(none) %UnusedType) #7 {
entry:
  %0 = getelementptr inbounds nuw i8, ptr %value, i64 24
  %.not = icmp eq i32 %numEmptyCases, 0
  %1 = icmp eq i32 %whichCase, 0
  br i1 %1, label %2, label %3

2:                                                ; preds = %entry
  br i1 %.not, label %6, label %.sink.split

3:                                                ; preds = %entry
  %4 = add i32 %whichCase, -1
  %5 = zext i32 %4 to i192
  store i192 %5, ptr %value, align 8
  br i1 %.not, label %6, label %.sink.split

.sink.split:                                      ; preds = %3, %2
  %.sink = phi i8 [ 0, %2 ], [ 1, %3 ]
  store i8 %.sink, ptr %0, align 8
  br label %6

6:                                                ; preds = %.sink.split, %3, %2
  ret void
}

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(none)
define protected swiftcc %swift.metadata_response @"$s3Lib10UnusedTypeVMa"(i64 %0) #8 {
entry:
  ret %swift.metadata_response { ptr getelementptr inbounds (<{ ptr, ptr, i64, ptr, i32, i32, i32, [4 x i8] }>, ptr @"$s3Lib10UnusedTypeVMf", i32 0, i32 2), i64 0 }
}

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(none) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx16,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nofree "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx16,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nofree optsize "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx16,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx16,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx16,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #6 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: read) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx16,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #7 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx16,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #8 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(none) "frame-pointer"="non-leaf" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx16,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #9 = { noinline }

!swift.module.flags = !{!0}
!llvm.module.flags = !{!1, !2, !3, !4, !5}
!llvm.dependent-libraries = !{!6, !7, !8, !9, !10, !11, !12, !13, !14}

!0 = !{!"standard-library", i1 false}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{i32 4, !"Objective-C Garbage Collection", i32 100861696}
!5 = !{i32 1, !"Swift Version", i32 7}
!6 = !{!"swiftGlibc"}
!7 = !{!"swiftCore"}
!8 = !{!"m"}
!9 = !{!"pthread"}
!10 = !{!"util"}
!11 = !{!"dl"}
!12 = !{!"swift_Concurrency"}
!13 = !{!"swift_StringProcessing"}
!14 = !{!"swift_RegexParser"}
!15 = !{}
