// Access to the parts of LLVM that its C API lacks. Nothing here decides anything.

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

#include "bridge.h"

using namespace llvm;

namespace {

using Analyses = FunctionAnalysisManager;

struct BlockFacts {
  BasicBlock *Block;
  BasicBlock *Dominator;
  BasicBlock *LoopHeader;
  BasicBlock *ParentLoopHeader;
  unsigned DominatorIn, DominatorOut;
};

const DataLayout &layoutOf(const Function *F) { return F->getParent()->getDataLayout(); }

} // namespace

extern "C" {

// Analyses

void prs_visit_blocks(Function *F, Analyses *AM, void *User, void (*Visit)(void *, const BlockFacts *)) {
  auto &Dominators = AM->getResult<DominatorTreeAnalysis>(*F);
  auto &Loops = AM->getResult<LoopAnalysis>(*F);
  Dominators.updateDFSNumbers();
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(F)) {
    auto *Node = Dominators.getNode(Block);
    Loop *L = Loops.getLoopFor(Block);
    Loop *Parent = L ? L->getParentLoop() : nullptr;
    BlockFacts Facts{Block,
                     Node->getIDom() ? Node->getIDom()->getBlock() : nullptr,
                     L ? L->getHeader() : nullptr,
                     Parent ? Parent->getHeader() : nullptr,
                     Node->getDFSNumIn(),
                     Node->getDFSNumOut()};
    Visit(User, &Facts);
  }
}

unsigned prs_loop_depth(Function *F, Analyses *AM) {
  unsigned Depth = 0;
  for (Loop *L : AM->getResult<LoopAnalysis>(*F).getLoopsInPreorder())
    Depth = std::max(Depth, L->getLoopDepth());
  return Depth;
}

// With a ScalarEvolution of its own: what the shared one has been asked can change what later passes do.
bool prs_has_a_limit(Function *F, Analyses *AM, BasicBlock *Header) {
  LoopInfo &Loops = AM->getResult<LoopAnalysis>(*F);
  AssumptionCache Assumptions(*F);
  ScalarEvolution Evolution(*F, AM->getResult<TargetLibraryAnalysis>(*F), Assumptions,
                            AM->getResult<DominatorTreeAnalysis>(*F), Loops);
  return !isa<SCEVCouldNotCompute>(Evolution.getSymbolicMaxBackedgeTakenCount(Loops.getLoopFor(Header)));
}

bool prs_never_alias(Function *F, Analyses *AM, Value *A, Value *B) {
  return AM->getResult<AAManager>(*F).isNoAlias(MemoryLocation::getBeforeOrAfter(A),
                                                MemoryLocation::getBeforeOrAfter(B));
}

bool prs_is_library_call(Function *F, Analyses *AM, CallBase *Call) {
  LibFunc Known;
  auto &Library = AM->getResult<TargetLibraryAnalysis>(*F);
  return Library.getLibFunc(*Call, Known) && Library.has(Known);
}

void prs_error(Function *F, Text Message) { F->getContext().emitError(StringRef(Message)); }

// Questions about values

void prs_operand_text(Value *V, void *User, TextSink Sink) {
  std::string Spelling;
  raw_string_ostream Out(Spelling);
  V->printAsOperand(Out, false);
  Sink(User, Text(Out.str()));
}

bool prs_gep_offset(GEPOperator *GEP, Function *F, int64_t *Constant, void *User,
                    void (*Term)(void *, Value *, int64_t)) {
  unsigned Bits = layoutOf(F).getIndexTypeSizeInBits(GEP->getType());
#if LLVM_VERSION_MAJOR >= 20
  SmallMapVector<Value *, APInt, 4> Terms;
#else
  MapVector<Value *, APInt> Terms;
#endif
  APInt Offset(Bits, 0);
  if (Bits > 64 || !GEP->collectOffset(layoutOf(F), Bits, Terms, Offset))
    return false;
  *Constant = Offset.getSExtValue();
  for (auto &[Index, Scale] : Terms)
    Term(User, Index, Scale.getSExtValue());
  return true;
}

void prs_visit_producers(Function *F, void *User, TextSink Sink) {
  if (NamedMDNode *Producers = F->getParent()->getNamedMetadata("llvm.ident"))
    for (MDNode *Producer : Producers->operands())
      Sink(User, Text(cast<MDString>(Producer->getOperand(0))->getString()));
}

Value *prs_switch_case(SwitchInst *Switch, unsigned Index) { return (Switch->case_begin() + Index)->getCaseValue(); }
bool prs_is_gep(Value *V) { return isa<GEPOperator>(V); }
bool prs_is_scalable(Type *T) { return T->isScalableTy(); }
bool prs_touches_memory(Instruction *I) { return I->mayReadOrWriteMemory(); }
bool prs_writes_memory(Instruction *I) { return I->mayWriteToMemory(); }
bool prs_has_side_effects(Instruction *I) { return I->mayHaveSideEffects(); }

// LLVM turns a call of libm into one of these where it can tell, perhaps from a test around it, that the call leaves
// errno alone. It then takes them for pure. But they end up as the same calls, and set errno for other operands.
bool prs_hides_errno(Instruction *I) {
  if (auto *Call = dyn_cast<IntrinsicInst>(I))
    return is_contained({Intrinsic::log, Intrinsic::log2, Intrinsic::log10}, Call->getIntrinsicID());
  return I->getOpcode() == Instruction::FRem;
}

bool prs_is_speculatable(Instruction *I) { return isSafeToSpeculativelyExecute(I) && !prs_hides_errno(I); }
bool prs_is_associative(Instruction *I) { return I->isAssociative() && I->isCommutative(); }
bool prs_allows_reassociation(Instruction *I) { return isa<FPMathOperator>(I) && I->hasAllowReassoc(); }
bool prs_same_operation(Instruction *A, Instruction *B) { return A->isSameOperationAs(B); }
bool prs_comes_before(Instruction *A, Instruction *B) { return A->comesBefore(B); }
bool prs_is_identified_object(Value *V) { return isIdentifiedObject(V); }

bool prs_is_ordered_access(Instruction *I) { return I->isVolatile() || I->isAtomic(); }

bool prs_is_restricted_call(CallBase *Call) {
  return Call->isConvergent() || Call->isInlineAsm() || Call->cannotDuplicate() || Call->isMustTailCall() ||
         Call->hasOperandBundles() || Call->isStrictFP();
}

bool prs_is_always_loadable(LoadInst *Load) {
  return isDereferenceableAndAlignedPointer(Load->getPointerOperand(), Load->getType(), Load->getAlign(),
                                            layoutOf(Load->getFunction()));
}

// Bit 0: nsw. Bit 1: nuw. Bit 2: disjoint. Bit 3: nneg.
unsigned prs_wrap_flags(Value *V) {
  unsigned Flags = 0;
  if (auto *Arithmetic = dyn_cast<OverflowingBinaryOperator>(V))
    Flags |= Arithmetic->hasNoSignedWrap() | Arithmetic->hasNoUnsignedWrap() << 1;
#if LLVM_VERSION_MAJOR >= 19
  if (auto *Cut = dyn_cast<TruncInst>(V))
    Flags |= Cut->hasNoSignedWrap() | Cut->hasNoUnsignedWrap() << 1;
#endif
  if (auto *Or = dyn_cast<PossiblyDisjointInst>(V))
    Flags |= Or->isDisjoint() << 2;
  if (auto *Extension = dyn_cast<PossiblyNonNegInst>(V))
    Flags |= Extension->hasNonNeg() << 3;
  return Flags;
}

bool prs_loop_property(Instruction *Latch, Text Name, int64_t *Value) {
  MDNode *Property = findOptionMDForLoopID(Latch->getMetadata(LLVMContext::MD_loop), Name);
  if (!Property)
    return false;
  auto *Number = Property->getNumOperands() > 1 ? mdconst::dyn_extract<ConstantInt>(Property->getOperand(1)) : nullptr;
  *Value = Number ? Number->getZExtValue() : 1;
  return true;
}

// Building

void prs_add_loop_property(Instruction *Latch, Text Name, Metadata *Argument) {
  LLVMContext &Context = Latch->getContext();
  SmallVector<Metadata *, 2> Property{MDString::get(Context, Name)};
  if (Argument)
    Property.push_back(Argument);
  Latch->setMetadata(LLVMContext::MD_loop,
                     makePostTransformationMetadata(Context, Latch->getMetadata(LLVMContext::MD_loop), {},
                                                    {MDNode::get(Context, Property)}));
}

// A copy of `Original` on other operands; on vectors of `Lanes` elements unless that is 0.
Value *prs_copy_operation(IRBuilder<> *Builder, Instruction *Original, Value **Operands, unsigned Count,
                          unsigned Lanes, bool DropPromises) {
  Type *Result = Lanes ? FixedVectorType::get(Original->getType(), Lanes) : Original->getType();
  Instruction *Copy;
  if (auto *Call = Lanes ? dyn_cast<IntrinsicInst>(Original) : nullptr) {
    Copy = cast<Instruction>(Builder->CreateIntrinsic(Result, Call->getIntrinsicID(), {Operands, Count}));
    Copy->copyIRFlags(Original);
  } else {
    Copy = Original->clone();
    Copy->mutateType(Result);
    for (unsigned Index = 0; Index < Count; ++Index)
      Copy->setOperand(Index, Operands[Index]);
    Copy->dropUnknownNonDebugMetadata(LLVMContext::MD_fpmath);
    Builder->Insert(Copy, Original->hasName() ? "p_" + Original->getName() : "");
  }
  if (DropPromises) {
    if (!isa<FPMathOperator>(Copy))
      Copy->dropPoisonGeneratingFlags();
    if (auto *Call = dyn_cast<CallBase>(Copy))
      Call->setAttributes(Call->getAttributes().removeAttributesAtIndex(Call->getContext(), AttributeList::ReturnIndex));
    Copy->dropUBImplyingAttrsAndMetadata();
  }
  return Copy;
}

void prs_locate_at(IRBuilder<> *Builder, Instruction *Source) {
  if (Source->getDebugLoc())
    Builder->SetCurrentDebugLocation(Source->getDebugLoc());
  else if (DISubprogram *Scope = Source->getFunction()->getSubprogram(); Scope && !Builder->getCurrentDebugLocation())
    Builder->SetCurrentDebugLocation(DILocation::get(Source->getContext(), 0, 0, Scope));
}

Value *prs_intrinsic(IRBuilder<> *Builder, Type *Result, unsigned ID, Value **Arguments, unsigned Count) {
  return Builder->CreateIntrinsic(Result, ID, {Arguments, Count});
}

Value *prs_reinterpreting_intrinsic(IRBuilder<> *Builder, unsigned ID, Value **Arguments) {
  FunctionType *Signature = Intrinsic::getType(Builder->getContext(), ID);
  SmallVector<Value *> Cast;
  for (Type *Wanted : Signature->params())
    Cast.push_back(Builder->CreateBitCast(*Arguments++, Wanted));
  return Builder->CreateIntrinsic(Signature->getReturnType(), ID, Cast);
}

Value *prs_splat(IRBuilder<> *Builder, Value *V, unsigned Lanes) { return Builder->CreateVectorSplat(Lanes, V); }
Value *prs_reverse(IRBuilder<> *Builder, Value *V) { return Builder->CreateVectorReverse(V); }

Value *prs_masked_load(IRBuilder<> *Builder, Type *T, Value *Address, unsigned Alignment, Value *Mask) {
  Value *Zero = Constant::getNullValue(T);
  return Address->getType()->isVectorTy() ? Builder->CreateMaskedGather(T, Address, Align(Alignment), Mask, Zero)
                                          : Builder->CreateMaskedLoad(T, Address, Align(Alignment), Mask, Zero);
}

Value *prs_masked_store(IRBuilder<> *Builder, Value *V, Value *Address, unsigned Alignment, Value *Mask) {
  return Address->getType()->isVectorTy() ? Builder->CreateMaskedScatter(V, Address, Align(Alignment), Mask)
                                          : Builder->CreateMaskedStore(V, Address, Align(Alignment), Mask);
}

Metadata *prs_alias_domain(LLVMContext *Context) {
  return MDBuilder(*Context).createAnonymousAliasScopeDomain("polly.alias.scope.domain");
}

Metadata *prs_alias_scope(MDNode *Domain, Text Name) {
  return MDBuilder(Domain->getContext()).createAnonymousAliasScope(Domain, Name);
}


// Editing

BasicBlock *prs_split_after_phis(BasicBlock *Block) {
  return Block->splitBasicBlock(Block->getFirstNonPHIIt(), Block->getName() + ".original");
}

void prs_replace_successor(Instruction *Terminator, BasicBlock *Old, BasicBlock *New) {
  Terminator->replaceSuccessorWith(Old, New);
}

void prs_remove_incoming(PHINode *Phi, unsigned Index) { Phi->removeIncomingValue(Index, false); }

void prs_merge_uses(Instruction *Old, Value *New, BasicBlock *NewEnd, void *User,
                    bool (*IsOutside)(void *, BasicBlock *)) {
  SSAUpdater Updater;
  Updater.Initialize(Old->getType(), (Old->getName() + ".merge").str());
  Updater.AddAvailableValue(Old->getParent(), Old);
  Updater.AddAvailableValue(NewEnd, New);
  for (Use &U : make_early_inc_range(Old->uses())) {
    auto *Reader = cast<Instruction>(U.getUser());
    auto *Phi = dyn_cast<PHINode>(Reader);
    if (IsOutside(User, Phi ? Phi->getIncomingBlock(U) : Reader->getParent()))
      Updater.RewriteUse(U);
  }
  Updater.UpdateDebugValues(Old);
}

void prs_delete_blocks(BasicBlock **Blocks, unsigned Count) {
  for (BasicBlock *Block : ArrayRef(Blocks, Count))
    Block->dropAllReferences();
  for (BasicBlock *Block : ArrayRef(Blocks, Count))
    Block->eraseFromParent();
}

void prs_delete_dead_instructions(BasicBlock **Blocks, unsigned Count) {
  SmallVector<WeakTrackingVH, 64> Candidates;
  for (BasicBlock *Block : ArrayRef(Blocks, Count))
    for (Instruction &I : *Block)
      if (I.use_empty())
        Candidates.push_back(&I);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Candidates);
}

void prs_move_to_start(Instruction *I, BasicBlock *Block) {
  if (I != &Block->front())
    I->moveBefore(*Block, Block->begin());
}

void prs_drop_alias_scopes(Instruction *I) {
  I->setMetadata(LLVMContext::MD_alias_scope, nullptr);
  I->setMetadata(LLVMContext::MD_noalias, nullptr);
}

} // extern "C"
