// Making functions out of blocks, and keeping the rest of the module right afterwards.

#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/FunctionComparator.h"

#include "bridge.h"

using namespace llvm;

extern "C" {

// Moves the blocks into a function of their own, and returns the call that replaces them.
Value *prs_outline(BasicBlock **Blocks, unsigned Count, bool OneArgument, Text Suffix) {
  Function &Parent = *Blocks[0]->getParent();
  CodeExtractor Extractor(ArrayRef(Blocks, Count), nullptr, OneArgument, nullptr, nullptr, nullptr, false, true,
                          nullptr, StringRef(Suffix).str());
  CodeExtractorAnalysisCache Cache(Parent);
  Function *Outlined = Extractor.extractCodeRegion(Cache);
  if (!Outlined)
    return nullptr;
  Outlined->setPersonalityFn(nullptr);
  Outlined->setSection(Parent.getSection());
  Outlined->setComdat(Parent.getComdat());
  return Outlined->user_back();
}

void prs_merge_into_twin(Function *F) {
  GlobalNumberState Globals;
  for (Function &Other : *F->getParent())
    if (&Other != F && Other.hasLocalLinkage() && Other.getComdat() == F->getComdat() &&
        Other.getAttributes() == F->getAttributes() && FunctionComparator(F, &Other, &Globals).compare() == 0) {
      F->replaceAllUsesWith(&Other);
      F->eraseFromParent();
      return;
    }
}

BasicBlock *prs_split_before(Instruction *I) { return I->getParent()->splitBasicBlock(I, "polly.rest"); }

void prs_visit_attributes(Function *F, void *User, TextSink Sink) {
  for (Attribute A : F->getAttributes().getFnAttrs())
    Sink(User, Text(A.isStringAttribute() ? A.getKindAsString() : Attribute::getNameFromAttrKind(A.getKindAsEnum())));
}

bool prs_has_collector(Function *F) { return F->hasGC(); }

bool prs_is_target_intrinsic(Value *V) {
  auto *Call = dyn_cast<IntrinsicInst>(V);
  return Call && Call->getCalledFunction()->isTargetIntrinsic();
}

bool prs_is_thread_dependent(Value *V) { return isa<Constant>(V) && cast<Constant>(V)->isThreadDependent(); }

Value *prs_append_assembly(BasicBlock *Block, Type *Result, Text Code, Text Constraints, Value **Arguments,
                           unsigned Count) {
  SmallVector<Type *, 2> Types;
  for (Value *Argument : ArrayRef(Arguments, Count))
    Types.push_back(Argument->getType());
  InlineAsm *Assembly = InlineAsm::get(FunctionType::get(Result, Types, false), Code, Constraints, true);
  CallInst *Call = IRBuilder<>(Block).CreateCall(Assembly, ArrayRef(Arguments, Count));
  Call->setDoesNotThrow();
  return Call;
}

// Gives each call in an exception handler the bundle that names the handler.
void prs_add_funclet_bundles(Function *F) {
  if (!F->hasPersonalityFn() || !isScopedEHPersonality(classifyEHPersonality(F->getPersonalityFn())))
    return;
  auto Funclets = colorEHFunclets(*F);
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || isa<IntrinsicInst>(Call) || Call->getOperandBundle(LLVMContext::OB_funclet))
      continue;
    const ColorVector &Owners = Funclets[Call->getParent()];
    auto *Pad = Owners.size() == 1 ? dyn_cast<FuncletPadInst>(&*Owners.front()->getFirstNonPHIIt()) : nullptr;
    if (!Pad)
      continue;
    CallInst *Bundled = CallInst::Create(Call, OperandBundleDef("funclet", Pad));
    Bundled->insertAfter(Call);
    Call->replaceAllUsesWith(Bundled);
    Call->eraseFromParent();
  }
}

bool prs_uses_private_variable(Function *F) {
  for (Instruction &I : instructions(F))
    for (Value *Operand : I.operands())
      if (auto *Variable = dyn_cast<GlobalVariable>(getUnderlyingObject(Operand)))
        if (Variable->hasLocalLinkage() && !Variable->isConstant())
          return true;
  return false;
}

// In place, like LLVM's RecomputeGlobalsAAPass: the alias analyses of all functions refer to the result.
void prs_recompute_globals(Function *F, FunctionAnalysisManager *AM) {
  Module &M = *F->getParent();
  GlobalsAAResult *Globals = AM->getResult<ModuleAnalysisManagerFunctionProxy>(*F).getCachedResult<GlobalsAA>(M);
  if (!Globals)
    return;
  auto LibraryOf = [AM](Function &G) -> TargetLibraryInfo & { return AM->getResult<TargetLibraryAnalysis>(G); };
  CallGraph Calls(M);
  Globals->~GlobalsAAResult();
  new (Globals) GlobalsAAResult(GlobalsAAResult::analyzeModule(M, LibraryOf, Calls));
}

void prs_forget_analyses(Function *F, FunctionAnalysisManager *AM) { AM->invalidate(*F, PreservedAnalyses::none()); }

} // extern "C"
