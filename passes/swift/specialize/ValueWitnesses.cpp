// Each function handles one level of a layout and calls those of its members,
// in the order in which the runtime would, so that deinits keep their order. A
// member uses the compiler's own witness if the bitcode has it, then one
// written here, and last the one in its run-time table.
//
// Tags follow Swift's stdlib/public/runtime/EnumImpl.h. A value used as the
// payload of an enum has tag 0. The first empty cases take its extra
// inhabitants. The rest are numbered in its bytes, and flagged after its end.

#include "passes/swift/specialize/ValueWitnesses.h"
#include "abi/swift/Callbacks.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static constexpr uint64_t MaxTemporarySize = 512;

static Value *offsetBy(IRBuilderBase &B, Value *Pointer, uint64_t Offset) {
  return B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Pointer, Offset);
}

static Value *loadBytes(IRBuilderBase &B, Value *At, uint64_t Offset,
                        uint64_t Bytes) {
  if (!Bytes)
    return B.getInt32(0);
  return B.CreateZExt(B.CreateAlignedLoad(B.getIntNTy(Bytes * CHAR_BIT),
                                          offsetBy(B, At, Offset), Align()),
                      B.getInt32Ty());
}

static void storeBytes(IRBuilderBase &B, Value *Number, Value *At,
                       uint64_t Offset, uint64_t Bytes) {
  if (Bytes)
    B.CreateAlignedStore(
        B.CreateZExtOrTrunc(Number, B.getIntNTy(Bytes * CHAR_BIT)),
        offsetBy(B, At, Offset), Align());
}

static void copyBytes(IRBuilderBase &B, Value *To, Value *From,
                      const ValueLayout &L) {
  B.CreateMemCpy(To, Align(), From, Align(), L.Size);
}

static void emitIf(IRBuilderBase &B, Value *Condition,
                   function_ref<void()> Then,
                   function_ref<void()> Else = nullptr) {
  Function *F = B.GetInsertBlock()->getParent();
  auto *Yes = BasicBlock::Create(B.getContext(), "", F);
  auto *No = BasicBlock::Create(B.getContext(), "", F);
  auto *After = BasicBlock::Create(B.getContext(), "", F);
  B.CreateCondBr(Condition, Yes, No);
  for (auto [Block, Fill] : {std::pair(Yes, Then), std::pair(No, Else)}) {
    B.SetInsertPoint(Block);
    if (Fill)
      Fill();
    B.CreateBr(After);
  }
  B.SetInsertPoint(After);
}

/// An empty case's number starts in the payload, and goes on in the tag.
static Value *readEmptyCase(IRBuilderBase &B, Value *At, uint64_t PayloadSize,
                            Value *TagBits) {
  Value *Low = loadBytes(B, At, 0, std::min<uint64_t>(PayloadSize, 4));
  return PayloadSize >= 4
             ? Low
             : B.CreateOr(Low, B.CreateShl(TagBits, PayloadSize * CHAR_BIT));
}

static Value *writeEmptyCase(IRBuilderBase &B, Value *At, uint64_t PayloadSize,
                             Value *Number) {
  // Code that knows the type compares the whole payload.
  if (PayloadSize > 4)
    B.CreateMemSet(offsetBy(B, At, 4), B.getInt8(0), PayloadSize - 4, Align());
  storeBytes(B, Number, At, 0, std::min<uint64_t>(PayloadSize, 4));
  return PayloadSize >= 4 ? B.getInt32(0)
                          : B.CreateLShr(Number, PayloadSize * CHAR_BIT);
}

static Value *readPayloadTag(IRBuilderBase &B, const ValueLayout &Enum,
                             Value *At) {
  return loadBytes(B, At, Enum.PayloadSize, Enum.Size - Enum.PayloadSize);
}

static unsigned tagBytesAfter(const ValueLayout &L, unsigned EmptyCases) {
  return EmptyCases > L.ExtraInhabitants
             ? countTagBytes(L.Size, EmptyCases - L.ExtraInhabitants, 1)
             : 0;
}

static bool isAboutTags(unsigned Which) {
  return Which == ValueWitnesses::GetTag || Which == ValueWitnesses::StoreTag;
}

FunctionType *ValueWitnesses::signatureOf(Slot Which) const {
  IRBuilder<> B(M.getContext());
  Type *Ptr = B.getPtrTy();
  Type *Int = B.getInt32Ty();
  switch (Which) {
  case Destroy:
    return FunctionType::get(B.getVoidTy(), {Ptr, Ptr}, false);
  case GetTag:
    return FunctionType::get(Int, {Ptr, Int, Ptr}, false);
  case StoreTag:
    return FunctionType::get(B.getVoidTy(), {Ptr, Int, Int, Ptr}, false);
  default:
    return FunctionType::get(Ptr, {Ptr, Ptr, Ptr}, false);
  }
}

Function *ValueWitnesses::define(const ValueLayout &L, unsigned Which,
                                 unsigned EmptyCases, FunctionType *Signature,
                                 function_ref<void(IRBuilderBase &)> Write) {
  Function *&F = Written[{&L, Which, EmptyCases}];
  if (F)
    return F;
  F = Function::Create(Signature, GlobalValue::InternalLinkage, "xlto.witness",
                       M);
  F->addFnAttr(Attribute::NoUnwind);
  F->setUWTableKind(M.getUwtable());
  F->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  if (M.getFramePointer() != FramePointerKind::None)
    F->addFnAttr("frame-pointer", "non-leaf");
  IRBuilder<> B(BasicBlock::Create(M.getContext(), "", F));
  Write(B);
  return F;
}

bool ValueWitnesses::canCall(const Member &P, Slot Which, unsigned EmptyCases) {
  return P.Type->IsExact || get(*P.Type, Which, EmptyCases);
}

bool ValueWitnesses::canWrite(const Member &P, Slot Which,
                              unsigned EmptyCases) {
  const ValueLayout &L = *P.Layout;
  switch (Which) {
  case Take:
    return L.isBitwiseTakable();
  case CopyBuffer:
    return L.isInline() && canWrite(P, Copy, 0);
  case AssignCopy:
    return canWrite(P, AssignTake, 0) && canWrite(P, Copy, 0);
  case AssignTake:
    return L.Size <= MaxTemporarySize && L.isBitwiseTakable() &&
           canWrite(P, Destroy, 0);
  case Copy:
  case Destroy:
    return L.isTrivial() || (L.Is != ValueLayout::Opaque &&
                             all_of(L.Members, [&](const Member &Each) {
                               return canCall(Each, Which, 0) &&
                                      (L.Is != ValueLayout::SinglePayload ||
                                       canCall(Each, GetTag, L.NumEmptyCases));
                             }));
  case GetTag:
  case StoreTag:
    if (!L.ExtraInhabitants || L.Is == ValueLayout::Scalar ||
        L.Is == ValueLayout::MultiPayload)
      return true;
    return L.Is != ValueLayout::Opaque &&
           canCall(L.Is == ValueLayout::Aggregate ? L.inhabitedMember()
                                                  : L.Members.front(),
                   Which,
                   std::min(EmptyCases, L.ExtraInhabitants) + L.NumEmptyCases);
  }
  return false;
}

Function *ValueWitnesses::get(const ConcreteType &Type, unsigned Which,
                              std::optional<unsigned> EmptyCases) {
  Member Whole{&Type, Layouts.of(&Type)};
  if (!Whole.Layout)
    return nullptr;
  const ValueLayout &L = *Whole.Layout;
  auto *Compiled = dyn_cast_or_null<Function>(
      readPointer(L.Witnesses + Which * T.WordSize).start());
  if (Compiled &&
      (Compiled->isDeclaration() || Compiled->arg_empty() ||
       !(Type.IsExact || std::prev(Compiled->arg_end())->use_empty())))
    Compiled = nullptr;
  if (Compiled || Which > StoreTag || (isAboutTags(Which) && !EmptyCases))
    return Compiled;

  unsigned Cases = isAboutTags(Which) ? *EmptyCases : 0;
  auto Operation = static_cast<Slot>(Which);
  if (!canWrite(Whole, Operation, Cases))
    return nullptr;
  return define(L, Which, Cases, signatureOf(Operation), [&](IRBuilderBase &B) {
    Value *Result = write(B, Whole, Operation, Cases);
    if (Result)
      B.CreateRet(Result);
    else
      B.CreateRetVoid();
  });
}

/// The last of `Arguments` to a tag function is the number of empty cases.
Value *ValueWitnesses::call(IRBuilderBase &B, const Member &P, Slot Which,
                            ArrayRef<Value *> Arguments) {
  std::optional<unsigned> EmptyCases;
  if (isAboutTags(Which))
    EmptyCases = cast<ConstantInt>(Arguments.back())->getZExtValue();
  Function *Direct = get(*P.Type, Which, EmptyCases);
  SmallVector<Value *> All(Arguments);
  bool NeedsType = !Direct || !std::prev(Direct->arg_end())->use_empty();
  All.push_back(NeedsType ? Constants.of(*P.Type)
                          : ConstantPointerNull::get(B.getPtrTy()));
  if (Direct) {
    CallInst *Call = B.CreateCall(signatureOf(Which), Direct, All);
    Call->setCallingConv(Direct->getCallingConv());
    return Call;
  }
  auto Load = [&](Value *Table, int64_t Offset) {
    LoadInst *Word = B.CreateLoad(
        B.getPtrTy(),
        Offset < 0
            ? B.CreatePtrAdd(Table, ConstantInt::getSigned(
                                        B.getIntNTy(T.wordBits()), Offset))
            : offsetBy(B, Table, Offset));
    Word->setMetadata(LLVMContext::MD_invariant_load,
                      MDNode::get(B.getContext(), {}));
    return Word;
  };
  Value *Table = Load(All.back(), T.bytes(layout::metadata::ValueWitnesses));
  return B.CreateCall(signatureOf(Which), Load(Table, Which * T.WordSize), All);
}

Value *ValueWitnesses::write(IRBuilderBase &B, const Member &P, Slot Which,
                             unsigned EmptyCases) {
  const ValueLayout &L = *P.Layout;
  Function &F = *B.GetInsertBlock()->getParent();
  Value *To = F.getArg(0);
  Value *From = F.getArg(1);
  auto Temporary = [&] {
    AllocaInst *Bytes = B.CreateAlloca(ArrayType::get(B.getInt8Ty(), L.Size));
    Bytes->setAlignment(Align(L.alignment()));
    return Bytes;
  };
  switch (Which) {
  case GetTag:
    return writeGetTag(B, L, To, EmptyCases);
  case StoreTag:
    writeStoreTag(B, L, To, From, EmptyCases);
    return nullptr;
  case Destroy:
    writeCounting(B, L, To, nullptr);
    return nullptr;
  case CopyBuffer:
  case Copy:
    writeCounting(B, L, To, From);
    return To;
  case Take:
    B.CreateMemMove(To, Align(), From, Align(), L.Size);
    return To;
  case AssignCopy:
  case AssignTake:
    break;
  }
  // The old value goes last, as the new one may be a part of it.
  Value *New = Temporary();
  Value *Old = Temporary();
  if (Which == AssignCopy)
    call(B, P, Copy, {New, From});
  else
    copyBytes(B, New, From, L);
  copyBytes(B, Old, To, L);
  copyBytes(B, To, New, L);
  call(B, P, Destroy, {Old});
  return To;
}

/// Copies `From` to `To`, or destroys `To` if there is no `From`.
void ValueWitnesses::writeCounting(IRBuilderBase &B, const ValueLayout &L,
                                   Value *To, Value *From) {
  if (From && (L.isTrivial() || L.Is != ValueLayout::Aggregate))
    B.CreateMemMove(To, Align(), From, Align(), L.Size);
  if (L.isTrivial())
    return;
  Value *Source = From ? From : To;
  auto Count = [&](const Member &P) {
    if (From)
      call(B, P, Copy,
           {offsetBy(B, To, P.Offset), offsetBy(B, From, P.Offset)});
    else
      call(B, P, Destroy, {offsetBy(B, To, P.Offset)});
  };

  if (L.Is == ValueLayout::Scalar) {

    auto *Signature = FunctionType::get(From ? B.getPtrTy() : B.getVoidTy(),
                                        {B.getPtrTy()}, false);
    B.CreateCall(Signature,
                 Library.declareFunction(From ? L.Retain : releaseFor(L.Retain),
                                         Signature, CallingConv::C),
                 B.CreateLoad(B.getPtrTy(), offsetBy(B, To, L.ReferenceOffset)))
        ->setDoesNotThrow();
  } else if (L.Is == ValueLayout::Aggregate) {
    for_each(L.Members, Count);
  } else {
    Value *Tag = L.Is == ValueLayout::MultiPayload
                     ? readPayloadTag(B, L, Source)
                     : call(B, L.Members.front(), GetTag,
                            {Source, B.getInt32(L.NumEmptyCases)});
    for (size_t Index : seq(L.Members.size()))
      if (!L.Members[Index].Layout->isTrivial())
        emitIf(B, B.CreateICmpEQ(Tag, B.getInt32(Index)),
               [&] { Count(L.Members[Index]); });
  }
}

/// The number of the extra inhabitant, from 1 to `Count`, or 0 for a value.
Value *ValueWitnesses::readExtraInhabitant(IRBuilderBase &B,
                                           const ValueLayout &L, Value *At,
                                           unsigned Count) {
  if (!Count)
    return B.getInt32(0);
  if (L.Is == ValueLayout::Aggregate)
    return call(
        B, L.inhabitedMember(), GetTag,
        {offsetBy(B, At, L.inhabitedMember().Offset), B.getInt32(Count)});
  if (L.Is == ValueLayout::SinglePayload)
    return B.CreateBinaryIntrinsic(
        Intrinsic::usub_sat,
        call(B, L.Members.front(), GetTag,
             {At, B.getInt32(Count + L.NumEmptyCases)}),
        B.getInt32(L.NumEmptyCases));

  Value *Index = nullptr;
  if (L.Is == ValueLayout::MultiPayload) {
    Index = B.CreateXor(
        readPayloadTag(B, L, At),
        maskTrailingOnes<uint32_t>((L.Size - L.PayloadSize) * CHAR_BIT));
  } else {
    Type *Word = B.getIntNTy(std::min<uint64_t>(L.Size, T.WordSize) * CHAR_BIT);
    Index = B.CreateSub(B.CreateLoad(Word, At),
                        ConstantInt::get(Word, L.FirstExtraInhabitant));
  }
  return B.CreateSelect(
      B.CreateICmpULT(Index, ConstantInt::get(Index->getType(), Count)),
      Count == 1 ? B.getInt32(1)
                 : B.CreateAdd(B.CreateZExtOrTrunc(Index, B.getInt32Ty()),
                               B.getInt32(1)),
      B.getInt32(0));
}

void ValueWitnesses::writeExtraInhabitant(IRBuilderBase &B,
                                          const ValueLayout &L, Value *At,
                                          Value *Tag, unsigned Count) {
  Value *Index = B.CreateSub(Tag, B.getInt32(1));
  if (L.Is == ValueLayout::Aggregate)
    call(B, L.inhabitedMember(), StoreTag,
         {offsetBy(B, At, L.inhabitedMember().Offset), Tag, B.getInt32(Count)});
  else if (L.Is == ValueLayout::SinglePayload)
    call(B, L.Members.front(), StoreTag,
         {At, B.CreateAdd(Tag, B.getInt32(L.NumEmptyCases)),
          B.getInt32(Count + L.NumEmptyCases)});
  else if (L.Is == ValueLayout::MultiPayload)
    storeBytes(B, B.CreateNot(Index), At, L.PayloadSize,
               L.Size - L.PayloadSize);
  else
    storeBytes(B, B.CreateAdd(Index, B.getInt32(L.FirstExtraInhabitant)), At, 0,
               std::min<uint64_t>(L.Size, T.WordSize));
}

Value *ValueWitnesses::writeGetTag(IRBuilderBase &B, const ValueLayout &L,
                                   Value *At, unsigned EmptyCases) {
  if (unsigned Bytes = tagBytesAfter(L, EmptyCases)) {
    Value *Flag = loadBytes(B, At, L.Size, Bytes);
    auto *Empty =
        BasicBlock::Create(B.getContext(), "", B.GetInsertBlock()->getParent());
    auto *Other = BasicBlock::Create(B.getContext(), "", Empty->getParent());
    B.CreateCondBr(B.CreateIsNull(Flag), Other, Empty);
    B.SetInsertPoint(Empty);
    Value *Number =
        EmptyCases == L.ExtraInhabitants + 1
            ? B.getInt32(0)
            : readEmptyCase(B, At, L.Size, B.CreateSub(Flag, B.getInt32(1)));
    B.CreateRet(B.CreateAdd(Number, B.getInt32(L.ExtraInhabitants + 1)));
    B.SetInsertPoint(Other);
  }
  return readExtraInhabitant(B, L, At,
                             std::min(EmptyCases, L.ExtraInhabitants));
}

void ValueWitnesses::writeStoreTag(IRBuilderBase &B, const ValueLayout &L,
                                   Value *At, Value *Tag, unsigned EmptyCases) {
  unsigned Bytes = tagBytesAfter(L, EmptyCases);
  auto InPayload = [&] {
    storeBytes(B, B.getInt32(0), At, L.Size, Bytes);
    if (unsigned Count = std::min(EmptyCases, L.ExtraInhabitants))
      emitIf(B, B.CreateIsNotNull(Tag),
             [&] { writeExtraInhabitant(B, L, At, Tag, Count); });
  };
  auto AfterPayload = [&] {
    Value *Number = B.CreateSub(Tag, B.getInt32(L.ExtraInhabitants + 1));
    storeBytes(
        B, B.CreateAdd(writeEmptyCase(B, At, L.Size, Number), B.getInt32(1)),
        At, L.Size, Bytes);
  };
  if (Bytes)
    emitIf(B, B.CreateICmpULE(Tag, B.getInt32(L.ExtraInhabitants)), InPayload,
           AfterPayload);
  else
    InPayload();
}

Function *ValueWitnesses::getCase(const ConcreteType &Enum) {
  const ValueLayout *L = Layouts.of(&Enum);
  if (!L || L->Is != ValueLayout::MultiPayload)
    return nullptr;
  IRBuilder<> Types(M.getContext());
  auto *Signature = FunctionType::get(
      Types.getInt32Ty(), {Types.getPtrTy(), Types.getPtrTy()}, false);
  return define(*L, StoreTag + 1, 0, Signature, [&](IRBuilderBase &B) {
    Value *At = B.GetInsertBlock()->getParent()->getArg(0);
    Value *Tag = readPayloadTag(B, *L, At);
    Value *Payloads = B.getInt32(L->Members.size());
    B.CreateRet(L->NumEmptyCases <= 1
                    ? Tag
                    : B.CreateSelect(
                          B.CreateICmpULT(Tag, Payloads), Tag,
                          B.CreateAdd(readEmptyCase(B, At, L->PayloadSize,
                                                    B.CreateSub(Tag, Payloads)),
                                      Payloads)));
  });
}

Function *ValueWitnesses::storeCase(const ConcreteType &Enum) {
  const ValueLayout *L = Layouts.of(&Enum);
  if (!L || L->Is != ValueLayout::MultiPayload)
    return nullptr;
  IRBuilder<> Types(M.getContext());
  auto *Signature = FunctionType::get(
      Types.getVoidTy(),
      {Types.getPtrTy(), Types.getPtrTy(), Types.getInt32Ty()}, false);
  return define(*L, StoreTag + 2, 0, Signature, [&](IRBuilderBase &B) {
    Value *At = B.GetInsertBlock()->getParent()->getArg(0);
    Value *Case = B.GetInsertBlock()->getParent()->getArg(2);
    Value *Payloads = B.getInt32(L->Members.size());
    auto Store = [&](Value *Tag) {
      storeBytes(B, Tag, At, L->PayloadSize, L->Size - L->PayloadSize);
    };
    emitIf(
        B, B.CreateICmpULT(Case, Payloads), [&] { Store(Case); },
        [&] {
          Store(B.CreateAdd(writeEmptyCase(B, At, L->PayloadSize,
                                           B.CreateSub(Case, Payloads)),
                            Payloads));
        });
    B.CreateRetVoid();
  });
}
