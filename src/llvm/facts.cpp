// What LLVM knows of pointers and the stack.

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

extern "C" {

bool prs_is_promotable_slot(Value *V) { return isa<AllocaInst>(V) && isAllocaPromotable(cast<AllocaInst>(V)); }
bool prs_is_swift_error(Value *V) { return V->isSwiftError(); }
unsigned prs_stack_address_space(Function *F) { return F->getParent()->getDataLayout().getAllocaAddrSpace(); }
unsigned prs_index_bits(Function *F) { return F->getParent()->getDataLayout().getIndexSizeInBits(0); }

} // extern "C"
