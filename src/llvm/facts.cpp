// What LLVM knows of pointers and the stack.

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

extern "C" {

bool prs_is_promotable_slot(Value *V) { return isa<AllocaInst>(V) && isAllocaPromotable(cast<AllocaInst>(V)); }
bool prs_is_swift_error(Value *V) { return V->isSwiftError(); }
unsigned prs_stack_address_space(Function *F) { return F->getParent()->getDataLayout().getAllocaAddrSpace(); }
unsigned prs_index_bits(Function *F) { return F->getParent()->getDataLayout().getIndexSizeInBits(0); }

// An instruction names one access group, which is an empty node, or a list of them.
bool prs_is_parallel_in(Instruction *Access, Instruction *Latch) {
  MDNode *Own = Access->getMetadata(LLVMContext::MD_access_group);
  MDNode *Promise = findOptionMDForLoopID(Latch->getMetadata(LLVMContext::MD_loop), "llvm.loop.parallel_accesses");
  if (!Own || !Promise)
    return false;
  return any_of(drop_begin(Promise->operands()), [Own](const MDOperand &Group) {
    return Group.get() == Own || any_of(Own->operands(), [&](const MDOperand &One) { return One.get() == Group.get(); });
  });
}

bool prs_is_convergent(Value *V) { return isa<CallBase>(V) && cast<CallBase>(V)->isConvergent(); }

} // extern "C"
