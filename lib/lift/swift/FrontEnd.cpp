// The Swift runtime reaches code and data in four ways besides references.
//
// Through slots. Dispatch.cpp finds the calls. Only methods that the program
// itself declares are slots: the runtime libraries call the others out of
// sight, so those stay plain references. Unknown Swift code may call any slot.
//
// An instance method, or a class's witness of one, also needs an object
// (Allocation.cpp).
//
// Through conformance records (Exposure.cpp) and reflection (Reflection.cpp).
// Mangled names refer to descriptors by relative pointers, which makes them
// ordinary references.
//
// Through type and protocol records, which serve only lookup by name. If the
// program can look a name up, they all live. Otherwise each lives with its
// descriptor.
//
// Through other sections, such as dynamic replacements. The World roots those.

#include "lift/swift/FrontEnd.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Symbols.h"
#include "lift/Operands.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

FrontEnd::FrontEnd(Module &M, const World &Outside, const Program &P,
                   const Flow *Values, Lifted &Out)
    : M(M), Outside(Outside), P(P), Values(Values), Out(Out), Selector(P, Out),
      UnknownCode(Out.G.addFact({Cause::UnknownCode, "Swift"})),
      SymbolLookup(Out.G.addFact({Cause::SymbolLookup})),
      TypeLookup(Out.G.addFact({Cause::TypeLookup})),
      SectionWalk(Out.G.add(NodeKind::Fact, "sections are searched")),
      AnyUse(Out.G.add(NodeKind::Fact, "types are used out of sight")),
      BundleLoader(
          Out.G.add(NodeKind::Selector, "a member of Bundle that loads code")),
      Types(M, P, Out, AnyUse), Objects(M, P, Values, Types, Out, AnyUse),
      Reflection(addReflection(M, P, Types, Objects, Out)) {
  assert(P.target().HasSwiftRules && "the ABI is a known one");
  Out.G.addUse(UnknownCode, AnyUse);
  Out.G.addUse(SectionWalk, TypeLookup);
  Out.G.addUse(TypeLookup, AnyUse);
  Out.G.addUse(AnyUse, Reflection.ReadsFields);
  Out.UnknownSwiftCode = UnknownCode;
  Out.SymbolLookup = SymbolLookup;
}

void FrontEnd::noteReference(NodeId User, Address Target) {
  // Code that holds the address of a slot can load it at no offset.
  if (const Method *Pointee = P.methodIn(Target))
    Out.G.addUse(User, Selector.of(*Pointee));
}

void FrontEnd::addRules() {
  addSlots();
  if (!P.methods().empty() || !Outside.BundleLoaders.empty())
    for (Function &F : M)
      if (!F.isDeclaration() && Out.reads(F))
        addCalls(F);
  for (const Record &R : P.records())
    addRecord(R);
  // Such a class may inherit or override anything.
  for (const GlobalValue *Descriptor : P.unreadClasses())
    Out.G.addUse(node(Descriptor), UnknownCode);
  addSpelledNames();
  addLookups();
}

NodeId FrontEnd::tableOf(const Method &Each, const MethodSlot &Slot) {
  NodeId Holder = node(Slot.Field.Base);
  if (!Each.IsInstance)
    return Holder;
  if (Slot.Class)
    return Objects.instances(*Slot.Class);
  const Nominal *Conformer =
      Slot.Conformer ? P.nominal(Slot.Conformer->Type) : nullptr;
  if (!Conformer || !Conformer->IsClass || !Conformer->IsUnique)
    return Holder;
  auto [Entry, IsNew] = InstanceWitnesses.try_emplace(Slot.Field.Base);
  if (IsNew) {
    Entry->second = Out.G.add(NodeKind::Table,
                              "instances with " + Slot.Field.Base->getName());
    Out.G.addCondition(Entry->second, {Holder, Objects.instances(*Conformer)});
  }
  return Entry->second;
}

void FrontEnd::addSlots() {
  DenseSet<NodeId> Tables;
  DenseSet<std::tuple<NodeId, NodeId, NodeId>> Added;
  for (const Method &Each : P.methods())
    for (const MethodSlot &Slot : Each.Slots) {
      NodeId Table = Out.TableOf[&Slot] = tableOf(Each, Slot);
      // A class lists a method both in its descriptor and in its metadata.
      if (Added.insert({Table, Selector.of(Each), node(Slot.Target)}).second)
        Out.G.addSlot(Table, {Selector.of(Each), node(Slot.Target)});
      if (Each.IsDestructor)
        Out.G.addUse(Table, Selector.of(Each));
      if (Tables.insert(Table).second)
        Out.G.addEscape({Table, UnknownCode, "unknown code may call any slot"});
    }
}

void FrontEnd::addCalls(Function &F) {
  Dispatch Sites = findDispatch(F, P, Values);
  SmallDenseSet<NodeId> Seen;
  auto Call = [&](NodeId Called) {
    if (Seen.insert(Called).second)
      Out.G.addUse(node(&F), Called);
  };
  for (const Method *Called : Sites.Methods)
    Call(Selector.of(*Called));
  for (const MethodPattern &Pattern : Sites.Patterns)
    Call(Selector.of(Pattern));
  for (std::optional<int64_t> Offset : Sites.LibraryReads)
    if (!Outside.BundleLoaders.empty() &&
        (!Offset || Outside.BundleLoaders.contains(*Offset)))
      Call(BundleLoader);
  append_range(Out.ResolvedLoads, Sites.Resolved);
  append_range(Out.MetadataLoads, Sites.MetadataLoads);
  append_range(Out.ClassChanges, Sites.ClassChanges);
}

void FrontEnd::addRecord(const Record &R) {
  NodeId Entry = node(R.Entry);
  if (const Conformance *C = P.conformance(R.Subject)) {
    Types.addConformanceRecord(*C, Entry);
  } else if (P.nominal(R.Subject) || P.protocol(R.Subject)) {
    Out.G.addCondition(Entry, {node(R.Subject)});
    Out.G.addCondition(Entry, {TypeLookup});
  } else {
    Out.G.addRoot(Entry,
                  "a Swift runtime record that xlto does not understand");
  }
}

/// swiftc refers to the program's types by pointer. Should it ever spell one
/// out, that is a lookup by name. The name in the shape of `any P<T>` is only
/// compared and printed.
void FrontEnd::addSpelledNames() {
  for (GlobalVariable &G : M.globals()) {
    if (!Out.reads(G) || G.getSection() != section::TypeNames ||
        G.getName().starts_with(prefix::ShapeName))
      continue;
    std::optional<MangledName> Name = MangledName::read({&G});
    // Whole symbols appear only in records that the runtime never reads.
    if (Name && !isMangled(Name->Text) &&
        any_of(P.moduleNames(), [&](StringRef Module) {
          return Name->spellsDeclarationOf(Module);
        }))
      Out.G.addUse(node(&G), TypeLookup);
  }
}

void FrontEnd::addEffect(GlobalValue &Declared, NodeId Fact) {
  StringRef Name = Declared.getName();
  if (is_contained({UnknownCode, SymbolLookup, TypeLookup}, Fact) &&
      !Outside.BundleLoaders.empty() && hasTrait(Trait::IsOfBundle, Name) &&
      !hasTrait(Trait::LoadsBundle, Name))
    return Out.G.addCondition(Fact, {node(&Declared), BundleLoader});

  // Each call is judged by itself, so long as nothing else has the function.
  auto *F = dyn_cast<Function>(&Declared);
  if (!F || F->hasAddressTaken())
    return Out.G.addUse(node(&Declared), Fact);
  SmallVector<CallBase *> Unknown;
  bool IsAnyKnown = false;
  for (Use &Mention : F->uses()) {
    auto *Call = dyn_cast<CallBase>(Mention.getUser());
    if (findsNothingNew(Mention, Outside) ||
        (Fact == Reflection.Mirrors &&
         addMirroredType(Mention, P, Objects, Out)))
      IsAnyKnown = true;
    else if (Call)
      Unknown.push_back(Call);
  }
  if (!IsAnyKnown)
    return Out.G.addUse(node(&Declared), Fact);
  for (CallBase *Call : Unknown)
    Out.G.addUse(node(Call->getFunction()), Fact);
}

void FrontEnd::addLookups() {
  const std::pair<Trait, NodeId> Effects[] = {
      {Trait::FindsTypes, TypeLookup},
      {Trait::FindsSymbols, SymbolLookup},
      {Trait::WalksSections, SectionWalk},
      {Trait::LoadsCode, UnknownCode},
      {Trait::AllocatesBuffers, Objects.withoutFields()},
      {Trait::Mirrors, Reflection.Mirrors},
      {Trait::ReadsFields, Reflection.ReadsFields}};
  auto ForEachFact = [&](StringRef Symbol, function_ref<void(NodeId)> Visit) {
    for (auto [Effect, Fact] : Effects)
      if (mayDo(Effect, Symbol))
        Visit(Fact);
    for (StringRef Protocol : protocolsAskedBy(Symbol))
      Visit(Types.asked(Protocol));
  };

  for (GlobalValue &G : M.global_values()) {
    // The program's own C may have a name like the runtime's.
    if (isNamedLikeRuntime(G.getName()) &&
        Outside.Rebound.contains(G.getName()) && Outside.PatchedSwift.empty())
      continue;
    if (G.isDeclaration())
      ForEachFact(G.getName(), [&](NodeId Fact) { addEffect(G, Fact); });
    else if (Outside.ExportedByDefault.contains(G.getName()))
      Out.G.addUse(SymbolLookup, node(&G));
    if (sectionOf(G) == Section::Reflection)
      Out.G.addUse(SectionWalk, node(&G));
  }
  for (const auto &[Symbol, File] : Outside.NativeLookups) {
    std::string Why = (File + " uses " + Twine(Symbol)).str();
    ForEachFact(Symbol, [&](NodeId Fact) { Out.G.addRoot(Fact, Why); });
  }
  for (const auto &[Protocol, Library] : Outside.UnlistedLookups)
    Out.G.addRoot(Types.asked(Protocol), Library + " may ask for it");
  // Native code may follow any object that it is given to its fields.
  for (auto [Fact, Why] :
       {std::pair<NodeId, StringRef>{UnknownCode, Outside.UnknownSwiftCode},
        {UnknownCode, Outside.PatchedSwift},
        {SectionWalk, Outside.WalksSections},
        {Reflection.ReadsFields, Outside.ReadsFields},
        {Reflection.ReadsFields, Outside.ForeignCode}})
    if (!Why.empty())
      Out.G.addRoot(Fact, Why.str());

  // This is how `super` reaches a class in a module with library evolution. It
  // returns the function in a slot, with no load to be seen.
  if (const Function *LookUp = M.getFunction(symbol::LookUpClassMethod))
    Out.G.addUse(node(LookUp), Selector.of(MethodPattern{}));
}
