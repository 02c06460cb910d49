// The fast paths, in LLVM's assembly. FastPaths.cpp has the argument.
R"(
declare ptr @swift_retain(ptr)
declare void @swift_release(ptr)
declare ptr @swift_bridgeObjectRetain(ptr)
declare void @swift_bridgeObjectRelease(ptr)
declare void @swift_beginAccess(ptr, ptr, i64, ptr)
declare void @swift_endAccess(ptr)
declare i1 @swift_dynamicCast(ptr, ptr, ptr, ptr, i64)
declare ptr @swift_getWitnessTable(ptr, ptr, ptr)
declare swiftcc i1 @"$ss27_stringCompareWithSmolCheck__9expectingSbs11_StringGutsV_ADs01_G16ComparisonResultOtF"(i64, ptr, i64, ptr, i8)
declare i32 @dl_iterate_phdr(ptr, ptr)
@"$sypN" = external global ptr                ; Any, from its value witnesses on
@"$ss11AnyHashableVMn" = external global i8

attributes #0 = { noinline nounwind uwtable }
attributes #1 = { cold minsize noinline nounwind optsize uwtable "frame-pointer"="all" }

; An object's second word counts strong references from bit 33 up. A sum that is
; negative means an overflow, the last reference, a side table, or an immortal
; object, whose lower half is all ones. A pointer that is not positive is to no
; object. A function that saves registers has a result so that it may use one.

define preserve_mostcc i64 @xlto.retain(ptr %object) #0 {
  %isObject = icmp sgt ptr %object, null
  br i1 %isObject, label %read, label %done
read:
  %counts = getelementptr i8, ptr %object, i64 8
  %first = load atomic i64, ptr %counts monotonic, align 8
  br label %add
add:
  %old = phi i64 [ %first, %read ], [ %seen, %swap ]
  %new = add i64 %old, u0x200000000
  %isUnusual = icmp slt i64 %new, 0
  br i1 %isUnusual, label %unusual, label %swap, !prof !0
swap:
  %outcome = cmpxchg weak ptr %counts, i64 %old, i64 %new monotonic monotonic
  %seen = extractvalue { i64, i1 } %outcome, 0
  %isStored = extractvalue { i64, i1 } %outcome, 1
  br i1 %isStored, label %done, label %add, !prof !1
unusual:
  %lower = trunc i64 %old to i32
  %isImmortal = icmp eq i32 %lower, -1
  br i1 %isImmortal, label %done, label %slow
slow:
  %unused = musttail call preserve_mostcc i64 @xlto.retainSlowly(ptr %object)
  ret i64 %unused
done:
  ret i64 poison
}

define preserve_mostcc i64 @xlto.retainSlowly(ptr %object) #1 {
  call ptr @swift_retain(ptr %object)
  ret i64 poison
}

; This one leaves no frame, since the deinits of a long list are nested.
define void @xlto.release(ptr %object) #0 {
  %isObject = icmp sgt ptr %object, null
  br i1 %isObject, label %read, label %done
read:
  %counts = getelementptr i8, ptr %object, i64 8
  %first = load atomic i64, ptr %counts monotonic, align 8
  br label %subtract
subtract:
  %old = phi i64 [ %first, %read ], [ %seen, %swap ]
  %new = sub i64 %old, u0x200000000
  %isUnusual = icmp slt i64 %new, 0
  br i1 %isUnusual, label %unusual, label %swap, !prof !0
swap:
  %outcome = cmpxchg weak ptr %counts, i64 %old, i64 %new release monotonic
  %seen = extractvalue { i64, i1 } %outcome, 0
  %isStored = extractvalue { i64, i1 } %outcome, 1
  br i1 %isStored, label %done, label %subtract, !prof !1
unusual:
  %lower = trunc i64 %old to i32
  %isImmortal = icmp eq i32 %lower, -1
  br i1 %isImmortal, label %done, label %slow
slow:
  musttail call void @swift_release(ptr %object)
  ret void
done:
  ret void
}

; A small string and a literal have the top bit set, and no count. A pointer
; with none of its spare bits set is a plain one.

define preserve_mostcc i64 @xlto.retainBridged(ptr %object) #0 {
  %isObject = icmp sgt ptr %object, null
  br i1 %isObject, label %counted, label %done
counted:
  %bits = ptrtoint ptr %object to i64
  %spare = and i64 %bits, u0xFF00000000000007
  %isPlain = icmp eq i64 %spare, 0
  br i1 %isPlain, label %plain, label %slow, !prof !1
plain:
  %none = musttail call preserve_mostcc i64 @xlto.retain(ptr %object)
  ret i64 %none
slow:
  %unused = musttail call preserve_mostcc i64 @xlto.retainBridgedSlowly(ptr %object)
  ret i64 %unused
done:
  ret i64 poison
}

define preserve_mostcc i64 @xlto.retainBridgedSlowly(ptr %object) #1 {
  call ptr @swift_bridgeObjectRetain(ptr %object)
  ret i64 poison
}

; Only strings are bridged, and their deinits do not nest.
define preserve_mostcc i64 @xlto.releaseBridged(ptr %object) #0 {
  %isObject = icmp sgt ptr %object, null
  br i1 %isObject, label %counted, label %done
counted:
  %bits = ptrtoint ptr %object to i64
  %spare = and i64 %bits, u0xFF00000000000007
  %isPlain = icmp eq i64 %spare, 0
  br i1 %isPlain, label %read, label %slow, !prof !1
read:
  %counts = getelementptr i8, ptr %object, i64 8
  %old = load atomic i64, ptr %counts monotonic, align 8
  %new = sub i64 %old, u0x200000000
  %isUnusual = icmp slt i64 %new, 0
  br i1 %isUnusual, label %slow, label %swap
swap:
  %outcome = cmpxchg weak ptr %counts, i64 %old, i64 %new release monotonic
  %isStored = extractvalue { i64, i1 } %outcome, 1
  br i1 %isStored, label %done, label %slow, !prof !1
slow:
  %unused = musttail call preserve_mostcc i64 @xlto.releaseBridgedSlowly(ptr %object)
  ret i64 %unused
done:
  ret i64 poison
}

define preserve_mostcc i64 @xlto.releaseBridgedSlowly(ptr %object) #1 {
  call void @swift_bridgeObjectRelease(ptr %object)
  ret i64 poison
}

; Equal words are equal strings. Small strings of ASCII, which have the top three
; bits of the second word set, are equal in no other way.
define swiftcc i1 @xlto.equalStrings(i64 %a0, ptr %a1, i64 %b0, ptr %b1, i8 %unused) #0 {
  %a = ptrtoint ptr %a1 to i64
  %b = ptrtoint ptr %b1 to i64
  %startsAlike = icmp eq i64 %a0, %b0
  br i1 %startsAlike, label %second, label %different
second:
  %endsAlike = icmp eq i64 %a, %b
  br i1 %endsAlike, label %same, label %different
same:
  ret i1 true
different:
  %both = and i64 %a, %b
  %kind = lshr i64 %both, 61
  %areSmallAscii = icmp eq i64 %kind, 7
  br i1 %areSmallAscii, label %unequal, label %slow
unequal:
  ret i1 false
slow:
  %answer = musttail call swiftcc i1 @"$ss27_stringCompareWithSmolCheck__9expectingSbs11_StringGutsV_ADs01_G16ComparisonResultOtF"(i64 %a0, ptr %a1, i64 %b0, ptr %b1, i8 0)
  ret i1 %answer
}

; A cast to a struct or an enum, from another one or from one in an `Any`. Only
; `AnyHashable`, and two instances of one generic type, can be converted.
%valueType = type { i64, ptr }     ; the kind, the descriptor
; The witnesses, of which the second destroys and the third copies.
%witnesses = type { [8 x ptr], i64, i64, i32 }   ; and size, stride, flags

define zeroext i1 @xlto.cast(ptr %result, ptr %source, ptr %from, ptr %to, i64 %flags) #0 {
  %toKind = load i64, ptr %to
  %toValue = add i64 %toKind, -512
  %isToValue = icmp ult i64 %toValue, 2
  br i1 %isToValue, label %target, label %slow
target:
  %wantedAt = getelementptr %valueType, ptr %to, i64 0, i32 1
  %wanted = load ptr, ptr %wantedAt
  %wantsHashable = icmp eq ptr %wanted, @"$ss11AnyHashableVMn"
  br i1 %wantsHashable, label %slow, label %origin
origin:
  %any = getelementptr ptr, ptr @"$sypN", i64 1
  %isAny = icmp eq ptr %from, %any
  br i1 %isAny, label %open, label %other
open:
  %heldAt = getelementptr ptr, ptr %source, i64 3
  %held = load ptr, ptr %heldAt
  %isSame = icmp eq ptr %held, %to
  br i1 %isSame, label %project, label %other
project:
  %tableAt = getelementptr ptr, ptr %to, i64 -1
  %table = load ptr, ptr %tableAt
  %layoutAt = getelementptr %witnesses, ptr %table, i64 0, i32 3
  %layout = load i32, ptr %layoutAt
  %outOfLine = and i32 %layout, u0x20000
  %isInLine = icmp eq i32 %outOfLine, 0
  br i1 %isInLine, label %copy, label %unbox
unbox:                             ; The value is aligned, past two words.
  %box = load ptr, ptr %source
  %mask = and i32 %layout, 255
  %last = or i32 %mask, 15
  %header = add i32 %last, 1
  %boxed = getelementptr i8, ptr %box, i32 %header
  br label %copy
copy:
  %value = phi ptr [ %source, %project ], [ %boxed, %unbox ]
  %copierAt = getelementptr %witnesses, ptr %table, i64 0, i32 0, i32 2
  %copier = load ptr, ptr %copierAt
  call ptr %copier(ptr %result, ptr %value, ptr %to)
  br label %finish
other:
  %type = phi ptr [ %from, %origin ], [ %held, %open ]
  %kind = load i64, ptr %type
  %fromValue = add i64 %kind, -512
  %isFromValue = icmp ult i64 %fromValue, 2
  br i1 %isFromValue, label %compare, label %slow
compare:
  %givenAt = getelementptr %valueType, ptr %type, i64 0, i32 1
  %given = load ptr, ptr %givenAt
  %isAkin = icmp eq ptr %given, %wanted
  %isHashable = icmp eq ptr %given, @"$ss11AnyHashableVMn"
  %mayConvert = or i1 %isAkin, %isHashable
  %mustSucceed = trunc i64 %flags to i1
  %isUnusual = or i1 %mayConvert, %mustSucceed
  br i1 %isUnusual, label %slow, label %finish
finish:                            ; One flag consumes on success, one on failure.
  %succeeds = phi i1 [ true, %copy ], [ false, %compare ]
  %flag = phi i64 [ 2, %copy ], [ 4, %compare ]
  %consumes = and i64 %flags, %flag
  %keeps = icmp eq i64 %consumes, 0
  br i1 %keeps, label %done, label %destroy
destroy:
  %ownTableAt = getelementptr ptr, ptr %from, i64 -1
  %ownTable = load ptr, ptr %ownTableAt
  %destroyerAt = getelementptr %witnesses, ptr %ownTable, i64 0, i32 0, i32 1
  %destroyer = load ptr, ptr %destroyerAt
  call void %destroyer(ptr %source, ptr %from)
  br label %done
done:
  ret i1 %succeeds
slow:
  %answer = musttail call zeroext i1 @swift_dynamicCast(ptr %result, ptr %source, ptr %from, ptr %to, i64 %flags)
  ret i1 %answer
}

; A conformance has one table for each type. An entry is written once: it is
; claimed through the conformance, and published through the type.
%entry = type { ptr, ptr, ptr }    ; the type, the conformance, the table
@xlto.tables = global [128 x %entry] zeroinitializer

define ptr @xlto.getTable(ptr %conformance, ptr %type, ptr %conditions) #0 {
  %first = ptrtoint ptr %conformance to i32
  %second = ptrtoint ptr %type to i32
  %both = xor i32 %first, %second
  %hash = mul i32 %both, u0x9E3779B1
  %index = lshr i32 %hash, 25
  %slot = getelementptr %entry, ptr @xlto.tables, i32 %index
  %ownerAt = getelementptr %entry, ptr %slot, i64 0, i32 1
  %tableAt = getelementptr %entry, ptr %slot, i64 0, i32 2
  %resident = load atomic ptr, ptr %slot acquire, align 8
  %isFree = icmp eq ptr %resident, null
  br i1 %isFree, label %ask, label %compare, !prof !0
compare:
  %owner = load atomic ptr, ptr %ownerAt monotonic, align 8
  %isSameType = icmp eq ptr %resident, %type
  %isSameOwner = icmp eq ptr %owner, %conformance
  %isSame = and i1 %isSameType, %isSameOwner
  br i1 %isSame, label %found, label %slow, !prof !1
found:
  %known = load ptr, ptr %tableAt
  ret ptr %known
ask:
  %table = call ptr @swift_getWitnessTable(ptr %conformance, ptr %type, ptr %conditions)
  %outcome = cmpxchg ptr %ownerAt, ptr null, ptr %conformance monotonic monotonic
  %isClaimed = extractvalue { ptr, i1 } %outcome, 1
  br i1 %isClaimed, label %publish, label %done
publish:
  store ptr %table, ptr %tableAt
  store atomic ptr %type, ptr %slot release, align 8
  br label %done
done:
  ret ptr %table
slow:
  %answer = musttail call ptr @swift_getWitnessTable(ptr %conformance, ptr %type, ptr %conditions)
  ret ptr %answer
}

; The next access is a word with the low bit set if this one modifies.
%access = type { ptr, ptr, i64 }   ; the place, the caller, the next

; From a thread's pointer to the head of its list, or zero.
@xlto.accesses = global i64 0

; Any other access to the same place is for the runtime to judge.
define preserve_mostcc i64 @xlto.check(ptr %place, i32 %modifies) #0 {
  %distance = load i64, ptr @xlto.accesses
  %isUnknown = icmp eq i64 %distance, 0
  br i1 %isUnknown, label %slow, label %start, !prof !0
start:
  %thread = call ptr @llvm.thread.pointer.p0()
  %list = getelementptr i8, ptr %thread, i64 %distance
  %head = load i64, ptr %list
  %isEmpty = icmp eq i64 %head, 0
  br i1 %isEmpty, label %done, label %compare
compare:
  %bits = phi i64 [ %head, %start ], [ %next, %advance ]
  %each = inttoptr i64 %bits to ptr
  %held = load ptr, ptr %each
  %isSame = icmp eq ptr %held, %place
  br i1 %isSame, label %slow, label %advance, !prof !0
advance:
  %link = getelementptr %access, ptr %each, i64 0, i32 2
  %tagged = load i64, ptr %link
  %next = and i64 %tagged, -2
  %isLast = icmp eq i64 %next, 0
  br i1 %isLast, label %done, label %compare
slow:
  %unused = musttail call preserve_mostcc i64 @xlto.checkSlowly(ptr %place, i32 %modifies)
  ret i64 %unused
done:
  ret i64 poison
}

define preserve_mostcc i64 @xlto.checkSlowly(ptr %place, i32 %modifies) #1 {
  %caller = call ptr @llvm.returnaddress(i32 0)
  %buffer = alloca %access
  %flags = zext i32 %modifies to i64
  call void @swift_beginAccess(ptr %place, ptr %buffer, i64 %flags, ptr %caller)
  ret i64 poison
}

define preserve_mostcc i64 @xlto.begin(ptr %place, i32 %modifies, ptr %buffer) #0 {
  %distance = load i64, ptr @xlto.accesses
  %isUnknown = icmp eq i64 %distance, 0
  br i1 %isUnknown, label %slow, label %start, !prof !0
start:
  %thread = call ptr @llvm.thread.pointer.p0()
  %list = getelementptr i8, ptr %thread, i64 %distance
  %head = load i64, ptr %list
  %isEmpty = icmp eq i64 %head, 0
  br i1 %isEmpty, label %enter, label %compare
compare:
  %bits = phi i64 [ %head, %start ], [ %next, %advance ]
  %each = inttoptr i64 %bits to ptr
  %held = load ptr, ptr %each
  %isSame = icmp eq ptr %held, %place
  br i1 %isSame, label %slow, label %advance, !prof !0
advance:
  %link = getelementptr %access, ptr %each, i64 0, i32 2
  %tagged = load i64, ptr %link
  %next = and i64 %tagged, -2
  %isLast = icmp eq i64 %next, 0
  br i1 %isLast, label %enter, label %compare
enter:
  store ptr %place, ptr %buffer
  %from = call ptr @llvm.returnaddress(i32 0)
  %ownCaller = getelementptr %access, ptr %buffer, i64 0, i32 1
  store ptr %from, ptr %ownCaller
  %action = zext i32 %modifies to i64
  %rest = or i64 %head, %action
  %ownLink = getelementptr %access, ptr %buffer, i64 0, i32 2
  store i64 %rest, ptr %ownLink
  ; A signal's handler may walk the list.
  fence syncscope("singlethread") release
  store ptr %buffer, ptr %list
  ret i64 poison
slow:
  %unused = musttail call preserve_mostcc i64 @xlto.beginSlowly(ptr %place, i32 %modifies, ptr %buffer)
  ret i64 %unused
}

define preserve_mostcc i64 @xlto.beginSlowly(ptr %place, i32 %modifies, ptr %buffer) #1 {
  %caller = call ptr @llvm.returnaddress(i32 0)
  %action = zext i32 %modifies to i64
  %flags = or i64 %action, 32
  call void @swift_beginAccess(ptr %place, ptr %buffer, i64 %flags, ptr %caller)
  ret i64 poison
}

define preserve_mostcc i64 @xlto.end(ptr %buffer) #0 {
  %place = load ptr, ptr %buffer
  %isUntracked = icmp eq ptr %place, null
  br i1 %isUntracked, label %done, label %tracked
tracked:
  %distance = load i64, ptr @xlto.accesses
  %isUnknown = icmp eq i64 %distance, 0
  br i1 %isUnknown, label %slow, label %start, !prof !0
start:
  %thread = call ptr @llvm.thread.pointer.p0()
  %list = getelementptr i8, ptr %thread, i64 %distance
  %head = load ptr, ptr %list
  %isNewest = icmp eq ptr %head, %buffer
  br i1 %isNewest, label %leave, label %slow, !prof !1
leave:
  %link = getelementptr %access, ptr %buffer, i64 0, i32 2
  %tagged = load i64, ptr %link
  %next = and i64 %tagged, -2
  store i64 %next, ptr %list
  br label %done
slow:
  %unused = musttail call preserve_mostcc i64 @xlto.endSlowly(ptr %buffer)
  ret i64 %unused
done:
  ret i64 poison
}

define preserve_mostcc i64 @xlto.endSlowly(ptr %buffer) #1 {
  call void @swift_endAccess(ptr %buffer)
  ret i64 poison
}

; An access, and then the word that points to it.
%search = type { %access, ptr }

define void @xlto.findAccesses() #1 {
  %search = alloca %search
  %result = getelementptr %search, ptr %search, i64 0, i32 1
  call void @swift_beginAccess(ptr %result, ptr %search, i64 32, ptr null)
  %isFound = call i32 @dl_iterate_phdr(ptr @xlto.searchImage, ptr %search)
  call void @swift_endAccess(ptr %search)
  %isMissing = icmp ne i32 %isFound, 1
  br i1 %isMissing, label %done, label %confirm
confirm:
  %list = load ptr, ptr %result
  %head = load volatile ptr, ptr %list
  %isEmpty = icmp eq ptr %head, null
  br i1 %isEmpty, label %record, label %done
record:
  %thread = call ptr @llvm.thread.pointer.p0()
  %from = ptrtoint ptr %thread to i64
  %to = ptrtoint ptr %list to i64
  %distance = sub i64 %to, %from
  store i64 %distance, ptr @xlto.accesses
  br label %done
done:
  ret void
}

; dl_phdr_info and Elf64_Phdr.
%image = type { ptr, ptr, ptr, i16, i64, i64, i64, ptr }
%segment = type { i32, i32, i64, i64, i64, i64, i64, i64 }

define i32 @xlto.searchImage(ptr %image, i64 %known, ptr %search) #1 {
  %isOld = icmp ult i64 %known, 64
  br i1 %isOld, label %missing, label %start
start:
  %variablesAt = getelementptr %image, ptr %image, i64 0, i32 7
  %variables = load ptr, ptr %variablesAt
  %hasNone = icmp eq ptr %variables, null
  br i1 %hasNone, label %missing, label %segments
segments:
  %firstAt = getelementptr %image, ptr %image, i64 0, i32 2
  %first = load ptr, ptr %firstAt
  br label %segment
segment:                           ; An image with variables has a PT_TLS.
  %each = phi ptr [ %first, %segments ], [ %following, %segment ]
  %following = getelementptr %segment, ptr %each, i64 1
  %kind = load i32, ptr %each
  %isTls = icmp eq i32 %kind, 7
  br i1 %isTls, label %measure, label %segment
measure:
  %sizeAt = getelementptr %segment, ptr %each, i64 0, i32 6
  %size = load i64, ptr %sizeAt
  %words = lshr i64 %size, 3
  br label %count
count:
  %index = phi i64 [ 0, %measure ], [ %next, %compare ]
  %isPast = icmp eq i64 %index, %words
  br i1 %isPast, label %missing, label %compare
compare:
  %next = add i64 %index, 1
  %at = getelementptr ptr, ptr %variables, i64 %index
  %word = load ptr, ptr %at, align 1
  %isHead = icmp eq ptr %word, %search
  br i1 %isHead, label %found, label %count
found:
  %result = getelementptr %search, ptr %search, i64 0, i32 1
  store ptr %at, ptr %result
  ret i32 1
missing:
  ret i32 0
}

!0 = !{!"branch_weights", i32 1, i32 100}
!1 = !{!"branch_weights", i32 100, i32 1}
)"
