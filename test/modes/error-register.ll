;; A function that either throws a value or returns it indirectly stores it in two places, which must stay apart.
; RUN: llvm-as %s -o %t.o
; RUN: %cc-xlto %t.o -rdynamic -o %t && %t
; RUN: %cc-xlto %t.o -rdynamic -Wl,--xlto-parts=2 -o %t && %t

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare i32 @getpid()
declare i32 @getuid()

define swiftcc void @throwsFirst(ptr %result, ptr %value, i1 %fails, ptr swifterror %error) noinline {
  br i1 %fails, label %throw, label %return
throw:
  call i32 @getpid()
  store ptr %value, ptr %error
  br label %end
return:
  call i32 @getuid()
  store ptr %value, ptr %result
  br label %end
end:
  ret void
}

define swiftcc void @throwsSecond(ptr %result, ptr %value, i1 %works, ptr swifterror %error) noinline {
  br i1 %works, label %return, label %throw
return:
  call i32 @getuid()
  store ptr %value, ptr %result
  br label %end
throw:
  call i32 @getpid()
  store ptr %value, ptr %error
  br label %end
end:
  ret void
}

define i32 @main(i32 %count, ptr %value) {
  %result = alloca ptr
  %error = alloca swifterror ptr
  store ptr null, ptr %error
  call swiftcc void @throwsFirst(ptr %result, ptr %value, i1 true, ptr swifterror %error)
  %first = load ptr, ptr %error
  store ptr null, ptr %error
  call swiftcc void @throwsSecond(ptr %result, ptr %value, i1 false, ptr swifterror %error)
  %second = load ptr, ptr %error
  %lostFirst = icmp ne ptr %first, %value
  %lostSecond = icmp ne ptr %second, %value
  %lost = or i1 %lostFirst, %lostSecond
  %status = zext i1 %lost to i32
  ret i32 %status
}
