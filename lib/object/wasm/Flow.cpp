// Reaching definitions, over the locals and the operands of a function. Control
// is structured, so one pass follows it, and is repeated until no loop grows.
//
//   local.get 2              the third parameter
//   i32.load offset=12       a: a load, 12 past that
//   call_indirect            the target is {a}
//
// Soundness: a local has no address, so a set is never missing an origin. What
// is put in memory is marked as stored, and an address that comes from a
// global, as the stack's do, is marked as that.

#include "object/RegisterFlow.h"
#include "object/wasm/View.h"
#include "llvm/Support/DataExtractor.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

/// For each local at each branch, over all passes, in a real function.
static constexpr uint64_t MaxWork = uint64_t{1} << 28, MaxLocals = 50000;

namespace {

/// From section 5.4 of WebAssembly's specification.
enum Opcode : uint8_t {
  Unreachable,
  Nop,
  Block,
  Loop,
  If,
  Else,
  End = 0x0B,
  Br,
  BrIf,
  BrTable,
  Return,
  Call,
  CallIndirect,
  ReturnCall,
  ReturnCallIndirect,
  Drop = 0x1A,
  Select,
  LocalGet = 0x20,
  LocalSet,
  LocalTee,
  GlobalGet,
  GlobalSet,
  I32Load = 0x28,
  I64Load,
  F32Load,
  F64Load,
  I32Store = 0x36,
  MemorySize = 0x3F,
  MemoryGrow,
  I32Const,
  I64Const,
  F32Const,
  F64Const,
  I32Add = 0x6A,
  I64ExtendI32S = 0xAC,
  I64ExtendI32U,
  LastNumeric = 0xC4,
  Prefix = 0xFC,
};

} // namespace

/// Of an instruction that compares or computes.
static unsigned operandsOf(uint8_t Numeric) {
  constexpr std::pair<uint8_t, uint8_t> Binary[] = {{0x46, 0x4F}, {0x51, 0x66},
                                                    {0x6A, 0x78}, {0x7C, 0x8A},
                                                    {0x92, 0x98}, {0xA0, 0xA6}};
  return 1 + any_of(Binary, [&](auto Range) {
           return Numeric >= Range.first && Numeric <= Range.second;
         });
}

namespace xlto::native {

class WasmFlowBuilder {
public:
  WasmFlowBuilder(const Object &O, unsigned Section, RegisterFlow &Out)
      : View(*O.wasm()), F(View.functionIn(Section)),
        Code(F.Body, /*IsLittleEndian=*/true, 0),
        Relocations(O.relocationsOf(Section)), Out(Out) {}
  ~WasmFlowBuilder() { consumeError(At.takeError()); }

  bool run() {
    const wasm::WasmSignature *Own = View.signatureOf(F.Index);
    uint64_t NumLocals = 0;
    for (const wasm::WasmLocalDecl &Each : F.Locals)
      NumLocals += Each.Count;
    if (!Own || NumLocals > MaxLocals)
      return false;
    Out.All = {{Origin::Many}, {Origin::Computed}, {Origin::StackAddress}};
    State Start;
    for (size_t Number : seq(Own->Params.size())) {
      Start.push_back(Sets.intern(Out.All.size()));
      Out.All.push_back({.Is = Origin::Argument,
                         .In = static_cast<Register>(
                             std::min<size_t>(Number, MaxRegisters - 1))});
    }
    // One more stands for the result of a block.
    Start.resize(Start.size() + NumLocals + 1);
    FirstOwn = Out.All.size();
    do {
      HasGrown = false;
      Out.Transfers.clear();
      Out.All.resize(FirstOwn);
      Locals = Start;
      Operands.clear();
      Open = {{}};
      Rest = Relocations;
      for (At.seek(0); !Open.empty();)
        if (!step() || !At || HasUnderflow || Work > MaxWork)
          return false;
    } while (HasGrown);
    for (OriginId Id : Stored)
      Out.All[Id].IsStored = true;
    for (OriginId Id : Widened)
      Out.All[Id].IsStored = Out.All[Id].IsVectorized = true;
    return true;
  }

private:
  using SetId = OriginSets::Id;
  /// Empty where control cannot be.
  using State = std::vector<SetId>;
  static constexpr OriginId Computed = 1, StackAddress = 2;

  struct Scope {
    /// Where it starts, if it is a loop.
    std::optional<uint64_t> Loop;
    size_t Height = 0;
    bool HasResult = false;
    State AtEnd, AtElse;
  };

  void push(SetId Value) { Operands.push_back(Value); }
  void pushComputed() { push(Sets.intern(Computed)); }
  SetId pop() {
    if (Operands.size() > Open.back().Height)
      return Operands.pop_back_val();
    HasUnderflow |= !Locals.empty();
    return 0;
  }

  /// Each pass makes the same origins in the same order.
  void make(Origin New) {
    push(Sets.intern(Out.All.size()));
    Out.All.push_back(New);
  }

  /// Of the immediate that comes next.
  const Relocation *symbol() {
    Rest = Rest.drop_while(
        [&](const Relocation &R) { return R.r_offset < At.tell(); });
    return !Rest.empty() && Rest.front().r_offset == At.tell() ? &Rest.front()
                                                               : nullptr;
  }

  bool merge(State &Into, const State &From) {
    Work += From.size();
    if (Into.empty())
      return !(Into = From).empty();
    bool Grows = false;
    for (auto [Old, New] : zip(Into, From)) {
      SetId Both = Sets.unite(Old, New);
      Grows |= std::exchange(Old, Both) != Both;
    }
    return Grows;
  }

  bool branch(uint64_t Depth) {
    if (Depth >= Open.size())
      return false;
    Scope &To = Open.end()[-1 - Depth];
    if (!Locals.empty())
      Locals.back() = To.HasResult && !Operands.empty() ? Operands.back() : 0;
    if (To.Loop)
      HasGrown |= merge(Loops[*To.Loop], Locals);
    else
      merge(To.AtEnd, Locals);
    return true;
  }

  bool stop() {
    Locals.clear();
    Operands.truncate(Open.back().Height);
    return true;
  }

  bool enter(uint8_t Kind) {
    constexpr int64_t NoResult = -0x40;
    int64_t Type = Code.getSLEB128(At);
    if (Kind == If)
      pop();
    Scope &New = Open.emplace_back(
        Scope{.Height = Operands.size(), .HasResult = Type != NoResult});
    if (Kind == If)
      merge(New.AtElse, Locals);
    if (Kind == Opcode::Loop) {
      New.Loop = At.tell();
      merge(Loops[At.tell()], Locals);
      Locals = Loops[At.tell()];
    }
    // Otherwise it has parameters, or several results.
    return Type < 0;
  }

  bool leave(uint8_t Kind) {
    Open.back().Loop.reset();
    branch(0);
    stop();
    Scope &Last = Open.back();
    if (Kind == Else) {
      Locals = std::exchange(Last.AtElse, {});
      return true;
    }
    merge(Last.AtEnd, Last.AtElse);
    Locals = std::move(Last.AtEnd);
    if (Last.HasResult)
      push(Locals.empty() ? 0 : Locals.back());
    Open.pop_back();
    return true;
  }

  bool call(uint8_t Kind) {
    bool IsIndirect = Kind == CallIndirect || Kind == ReturnCallIndirect;
    const Relocation *Symbol = symbol();
    uint64_t Index = Code.getULEB128(At);
    ArrayRef<wasm::WasmSignature> Types = View.file().types();
    const wasm::WasmSignature *Type = !IsIndirect ? View.signatureOf(Index)
                                      : Index < Types.size() ? &Types[Index]
                                                             : nullptr;
    if (!Type)
      return false;
    Transfer T;
    if (IsIndirect) {
      Code.getULEB128(At);
      T.Target = Sets[pop()];
    }
    T.Arguments.resize(Type->Params.size());
    for (Origins &Each : reverse(T.Arguments))
      Each = Sets[pop()];
    T.Type = (2 * Type->Params.size() + !Type->Returns.empty()) % MaxRegisters;
    if (IsIndirect)
      Out.Transfers.push_back(std::move(T));
    for (size_t Count = Type->Returns.size(); Count; --Count)
      make({.Is = Origin::Result, .Symbol = Symbol});
    return Kind == Call || Kind == CallIndirect || stop();
  }

  bool access(uint8_t Kind) {
    constexpr uint64_t NamesMemory = 0x40;
    if (Code.getULEB128(At) & NamesMemory)
      return false;
    const Relocation *Symbol = symbol();
    auto Offset = static_cast<int32_t>(Code.getULEB128(At));
    if (Kind >= I32Store) {
      Stored.insert_range(Sets[pop()]);
      pop();
      return true;
    }
    Origin New{.Is = Origin::Load, .Base = Sets[pop()], .Offset = Offset};
    if (Symbol) {
      // The operand is then an index, and most often zero.
      New = {.Is = Origin::Load,
             .Base = Sets[Sets.intern(Out.All.size())],
             .Index = New.Base};
      Out.All.push_back({.Is = Origin::Sum, .Symbol = Symbol});
    }
    if (Kind == I64Load || Kind == F64Load) {
      New.WideBytes = sizeof(uint64_t);
      Widened.insert(Out.All.size());
      Out.All.push_back(New);
    }
    if (Kind == I32Load)
      make(New);
    else
      pushComputed();
    return true;
  }

  bool mayBeInStack(SetId Value) const {
    return is_contained(Sets[Value], StackAddress);
  }

  void compute(uint8_t Kind) {
    SetId Right = pop(), Left = operandsOf(Kind) == 2 ? pop() : 0;
    if (Kind == I64ExtendI32S || Kind == I64ExtendI32U)
      Widened.insert_range(Sets[Right]);
    if (Kind == I32Add)
      make({.Is = Origin::Sum, .Base = Sets[Left], .Index = Sets[Right]});
    else
      pushComputed();
    if (Kind >= I32Add &&
        (mayBeInStack(Left) || (Kind == I32Add && mayBeInStack(Right))))
      Operands.back() = Sets.unite(Operands.back(), Sets.intern(StackAddress));
  }

  bool local(uint8_t Kind) {
    uint64_t Index = Code.getULEB128(At);
    if (!Locals.empty() && Index >= Locals.size() - 1)
      return false;
    SetId Unreached = 0, &Local = Locals.empty() ? Unreached : Locals[Index];
    if (Kind != LocalGet)
      Local = pop();
    if (Kind != LocalSet)
      push(Local);
    return true;
  }

  /// Conversions that saturate, and `memory.copy` and `memory.fill`.
  bool prefixed() {
    constexpr uint64_t LastConversion = 7, Copy = 10, Fill = 11;
    uint64_t Kind = Code.getULEB128(At);
    pop();
    if (Kind <= LastConversion) {
      pushComputed();
      return true;
    }
    pop();
    pop();
    for (unsigned Memories = Kind == Copy ? 2 : 1; Memories; --Memories)
      Code.getULEB128(At);
    return Kind == Copy || Kind == Fill;
  }

  bool step() {
    switch (uint8_t Kind = Code.getU8(At)) {
    case Unreachable:
    case Return:
      return stop();
    case Nop:
      return true;
    case Block:
    case Opcode::Loop:
    case If:
      return enter(Kind);
    case Else:
    case End:
      return leave(Kind);
    case Br:
      return branch(Code.getULEB128(At)) && stop();
    case BrIf:
      pop();
      return branch(Code.getULEB128(At));
    case BrTable:
      pop();
      for (uint64_t Left = Code.getULEB128(At) + 1; Left; --Left)
        if (!branch(Code.getULEB128(At)) || !At)
          return false;
      return stop();
    case Call:
    case CallIndirect:
    case ReturnCall:
    case ReturnCallIndirect:
      return call(Kind);
    case GlobalSet:
      Code.getULEB128(At);
      Stored.insert_range(Sets[pop()]);
      return true;
    case Drop:
      pop();
      return true;
    case Select: {
      pop();
      SetId Second = pop();
      push(Sets.unite(pop(), Second));
      return true;
    }
    case LocalGet:
    case LocalSet:
    case LocalTee:
      return local(Kind);
    case GlobalGet:
      Code.getULEB128(At);
      push(Sets.intern(StackAddress));
      return true;
    case I32Const: {
      const Relocation *Symbol = symbol();
      int64_t Value = Code.getSLEB128(At);
      make({.Is = Origin::Sum, .Offset = Symbol ? 0 : Value, .Symbol = Symbol});
      return true;
    }
    case MemoryGrow:
      pop();
      [[fallthrough]];
    case MemorySize:
    case I64Const:
      Code.getSLEB128(At);
      pushComputed();
      return true;
    case F32Const:
    case F64Const:
      Code.skip(At, Kind == F32Const ? sizeof(float) : sizeof(double));
      pushComputed();
      return true;
    case Prefix:
      return prefixed();
    default:
      if (Kind >= I32Load && Kind < MemorySize)
        return access(Kind);
      if (Kind <= F64Const || Kind > LastNumeric)
        return false;
      compute(Kind);
      return true;
    }
  }

  const WasmView &View;
  const wasm::WasmFunction &F;
  DataExtractor Code;
  DataExtractor::Cursor At{0};
  ArrayRef<Relocation> Relocations, Rest;
  RegisterFlow &Out;
  OriginSets &Sets = Out.Sets;
  size_t FirstOwn = 0;

  State Locals;
  SmallVector<SetId> Operands;
  SmallVector<Scope> Open;
  DenseMap<uint64_t, State> Loops;
  DenseSet<OriginId> Stored, Widened;
  uint64_t Work = 0;
  bool HasGrown = false, HasUnderflow = false;
};

} // namespace xlto::native

std::unique_ptr<RegisterFlow> RegisterFlow::ofWasm(const Object &O,
                                                   unsigned Section) {
  auto Flow = std::make_unique<RegisterFlow>();
  return WasmFlowBuilder(O, Section, *Flow).run() ? std::move(Flow) : nullptr;
}
