// A dispatch thunk names its slot. Any other call shows only a pattern
// (Dispatch.cpp), which stands for each member that fits and that its library
// could know of.
//
//   libswiftCore.a     call *0x18(%rdx)   slot 3 of each of its own protocols
//                                         whose thunk has the table in rdx
//   libFoundation.a    call *0x18(%rdx)   not those, as it must use their
//   thunks
//
// Soundness: a library knows the declarations of another only if they are
// visible and that one does not import it. It calls what has a thunk only
// through that. The program may hold inlined code of any library, and so knows
// all that is visible. A slot that is saved for later counts in async functions
// and coroutines, and elsewhere once a forwarder calls what it has captured.

#include "abi/swift/Runtime.h"
#include "lift/native/Slots.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;
namespace suffix = swift::suffix;

/// The program's own code is in none.
static StringRef libraryOf(const Unit &U) {
  return U.File.IsRuntime ? U.File.Library : "";
}

static bool isConventional(StringRef Function) {
  return swift::isMangled(Function) || swift::isNamedLikeRuntime(Function);
}

static bool fits(const SlotPattern &Member, const SlotPattern &Called) {
  return Member.Is == Called.Is &&
         (!Member.Offset || !Called.Offset || Member.Offset == Called.Offset) &&
         (Member.PassedIn == Called.PassedIn ||
          std::max(Member.PassedIn, Called.PassedIn) == SlotPattern::Anywhere);
}

static std::string nameOf(const SlotPattern &Called, StringRef Library) {
  std::string Name = Called.Is == Called.Witness ? "a witness" : "a method";
  raw_string_ostream OS(Name);
  if (Called.Offset == Called.Moving)
    OS << " with no fixed offset";
  else if (Called.Offset)
    OS << " at offset " << *Called.Offset;
  if (Called.PassedIn == Called.OnStack)
    OS << " whose table is on the stack";
  else if (Called.PassedIn != Called.Anywhere)
    OS << " in a call of form " << unsigned{Called.PassedIn};
  OS << ", as " << (Library.empty() ? "the program" : Library) << " calls it";
  return Name;
}

namespace {

/// A section of code.
struct Piece {
  /// Itself, and those with outlined code of its own.
  SmallVector<unsigned, 1> Sections;
  SmallVector<uint64_t, 1> Entries;
  SmallVector<StringRef, 1> Names;
  Dispatch Sites;
  /// Set if it holds only thunks, to the piece that makes their call.
  const Piece *Dispatcher = nullptr;
};

class CallFinder {
public:
  CallFinder(const Linked &Link, Places &Where, Slots &Tables, CausedGraph &G)
      : Link(Link), Where(Where), Tables(Tables), G(G) {}

  void run(const std::deque<Unit> &Units) {
    std::vector<std::vector<Piece>> Code;
    for (const Unit &U : Units) {
      Code.push_back(U.Dispatches ? readCode(U) : std::vector<Piece>());
      addThunks(U, Code.back());
      addImports(U);
    }
    for (auto [U, Pieces] : zip(Units, Code))
      addCalls(U, Pieces);
  }

private:
  static std::vector<Piece> readCode(const Unit &U) {
    std::vector<Piece> Pieces(U.O.sections().size());
    Listings All(U.O);
    for (auto [Index, S] : enumerate(U.O.symbols()))
      if (S.getType() == ELF::STT_FUNC) {
        Pieces[U.O.sectionOf(Index)].Entries.push_back(S.st_value);
        Pieces[U.O.sectionOf(Index)].Names.push_back(U.O.nameOf(S));
      }
    parallelFor(0, Pieces.size(), [&](size_t Index) {
      const Section &S = U.O.sections()[Index];
      Piece &P = Pieces[Index];
      P.Sections.push_back(Index);
      if (!isLoaded(S) || !isCode(S) || !S.sh_size || All.isOutlined(Index))
        return;
      std::unique_ptr<RegisterFlow> Flow;
      if (U.O.wasm()) {
        Flow = RegisterFlow::ofWasm(U.O, Index);
      } else if (std::optional<Listing> Code = All.of(Index)) {
        append_range(P.Sections, Code->Borrowed);
        Flow = RegisterFlow::of(*Code, U.O.machine().roles(), isConventional);
      }
      P.Sites =
          findDispatch(U.O, Flow.get(), /*IsAsCompiled=*/!U.File.IsGenerated);
    });
    return Pieces;
  }

  void addThunks(const Unit &U, MutableArrayRef<Piece> Pieces) {
    for (auto [Index, P] : enumerate(Pieces)) {
      // Equal thunks become jumps to one of them.
      ArrayRef<Relocation> Fields = U.O.relocationsOf(Index);
      const Piece &Caller = Fields.size() == 1 && P.Sites.Calls.empty()
                                ? Pieces[U.O.sectionOf(symbolOf(Fields[0]))]
                                : P;
      size_t NumThunks = 0;
      for (StringRef Name : P.Names) {
        Slots::Member *Each =
            U.File.IsPatchable && Name.consume_back(suffix::Thunk)
                ? Tables.memberAt(
                      Where.symbol((Name + suffix::MethodDescriptor).str()))
                : nullptr;
        if (!Each || U.Contents.of(Index).empty())
          continue;
        ++NumThunks;
        Each->HasThunk = true;
        G.addUse(U.Contents.of(Index).front().Node, Each->Selector);
        // A witness far into its table also looks like a method.
        auto Calls = make_filter_range(Caller.Sites.Calls,
                                       [&](const SlotPattern &Called) {
                                         return Called.Is == Each->Pattern.Is;
                                       });
        if (hasSingleElement(Calls) && Calls.begin()->Offset &&
            fits(Each->Pattern, *Calls.begin()))
          Each->Pattern.PassedIn = Calls.begin()->PassedIn;
      }
      // A function with no symbol may lie between them.
      if (NumThunks && NumThunks == P.Names.size() && all_equal(P.Entries))
        P.Dispatcher = &Caller;
    }
  }

  void addImports(const Unit &U) {
    if (!U.Dispatches || !U.File.IsRuntime)
      return;
    for (const Symbol &S : U.O.symbols())
      if (S.isUndefined() && swift::isDescriptor(U.O.nameOf(S)))
        if (Place Defined = Where.symbol(U.O.nameOf(S)))
          Imports.insert({libraryOf(U), libraryOf(*Defined.In)});
  }

  bool imports(StringRef Library, StringRef Other, unsigned Depth = 3) const {
    for (auto Each = Imports.lower_bound({Library, ""});
         Each != Imports.end() && Each->first == Library; ++Each)
      if (Each->second == Other || (Depth && Each->second != Library &&
                                    imports(Each->second, Other, Depth - 1)))
        return true;
    return false;
  }

  NodeId selectorOf(StringRef Library, const SlotPattern &Called) {
    auto [Entry, IsNew] = Selectors.try_emplace({Library, Called});
    if (!IsNew)
      return Entry->second;
    NodeId Selector = G.add(NodeKind::Selector, nameOf(Called, Library));
    for (const Slots::Declaration &Owner : Tables.declarations()) {
      StringRef Home = libraryOf(*Owner.In);
      if (Home != Library && !Owner.IsVisible)
        continue;
      for (const Slots::Member &Each : Owner.Members)
        if (fits(Each.Pattern, Called) &&
            (Home == Library || Library.empty() ||
             !(Each.HasThunk || Home.empty() || imports(Home, Library))))
          G.addUse(Selector, Each.Selector);
    }
    return Entry->second = Selector;
  }

  void addCalls(const Unit &U, ArrayRef<Piece> Pieces) {
    auto Call = [&](NodeId Caller, const std::set<SlotPattern> &Patterns) {
      for (const SlotPattern &Called : Patterns)
        G.addUse(Caller, selectorOf(libraryOf(U), Called));
    };
    // Forwarders and resumptions have local symbols, unless those are stripped.
    bool IsStripped = none_of(U.O.symbols(), [](const Symbol &S) {
      return S.getType() == ELF::STT_FUNC && S.getBinding() == ELF::STB_LOCAL;
    });
    auto MayBe = [&](const Piece &P, function_ref<bool(StringRef)> Kind) {
      return P.Names.empty() ? IsStripped : any_of(P.Names, Kind);
    };
    // LLVM may have inlined the bitcode's forwarders.
    bool CallsAllSaved = (U.File.IsGenerated && Link.CapturesSlots) ||
                         any_of(Pieces, [&](const Piece &P) {
                           return P.Sites.CallsCaptured &&
                                  MayBe(P, swift::forwardsToAnyFunction);
                         });
    // With no register for its context, an async function looks like any other.
    CallsAllSaved |= U.O.machine().roles().AsyncContext == NoRegister &&
                     any_of(U.O.symbols(), [&](const Symbol &S) {
                       return swift::servesAwaits(U.O.nameOf(S));
                     });
    for (auto [Index, P] : enumerate(Pieces)) {
      if (P.Dispatcher || U.Contents.of(Index).empty() ||
          U.O.nameOf(U.O.sections()[Index]) == ".eh_frame")
        continue;
      bool Suspends = P.Sites.IsAsync || MayBe(P, swift::isResumption);
      for (unsigned In : P.Sections)
        for (const Relocation &R : U.O.relocationsOf(In)) {
          const Piece &Target = Pieces[U.O.sectionOf(symbolOf(R))];
          // Both halves of a coroutine may be inlined, and leave its frame.
          StringRef Name = U.O.nameOf(U.O.symbols()[symbolOf(R)]);
          Suspends |= (isCode(U.O.sections()[U.O.sectionOf(symbolOf(R))]) &&
                       MayBe(Target, swift::isResumption)) ||
                      swift::isResumption(Name) ||
                      (U.File.IsGenerated &&
                       swift::hasTrait(swift::Trait::AllocatesFrames, Name));
          // A function of its own library may have been merged into the thunk.
          if (Target.Dispatcher)
            Call(U.Contents.at(In, R.r_offset)->Node,
                 Target.Dispatcher->Sites.Calls);
        }
      for (auto [Base, Offset] : P.Sites.ConstantReads)
        if (Place Read = Where.targetOf(U, *Base, /*IsInCode=*/true)) {
          // A block of merged variables has one address.
          const Atom *Holder = Read.In->Contents.at(
              Read.Of->Section, Read.Of->Start + Read.Offset + Offset);
          Tables.noteRead(
              U.Contents.of(Index).front().Node,
              {Read.In, Holder,
               static_cast<int64_t>(Read.Of->Start - Holder->Start) +
                   Read.Offset + Offset});
        }
      Call(U.Contents.of(Index).front().Node, P.Sites.Calls);
      if (Suspends || CallsAllSaved)
        Call(U.Contents.of(Index).front().Node, P.Sites.Saves);
    }
  }

  const Linked &Link;
  Places &Where;
  Slots &Tables;
  CausedGraph &G;
  /// Each library, and one whose descriptors it names.
  std::set<std::pair<StringRef, StringRef>> Imports;
  std::map<std::pair<StringRef, SlotPattern>, NodeId> Selectors;
};

} // namespace

void native::addSlotCalls(const Linked &Link, const std::deque<Unit> &Units,
                          Places &Where, Slots &Tables, CausedGraph &G) {
  TimeTraceScope Timer("xlto native calls");
  if (!Tables.declarations().empty())
    CallFinder(Link, Where, Tables, G).run(Units);
}
