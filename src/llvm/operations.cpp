// What LLVM knows of the vector forms of intrinsics.

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

extern "C" {

bool prs_is_lanewise_intrinsic(Value *V) {
  auto *Call = dyn_cast<IntrinsicInst>(V);
  return Call && isTriviallyVectorizable(Call->getIntrinsicID());
}

bool prs_keeps_operand_scalar(IntrinsicInst *Call, unsigned Index) {
  if (Call->paramHasAttr(Index, Attribute::ImmArg))
    return true;
#if LLVM_VERSION_MAJOR >= 20
  return isVectorIntrinsicWithScalarOpAtArg(Call->getIntrinsicID(), Index, nullptr);
#else
  return isVectorIntrinsicWithScalarOpAtArg(Call->getIntrinsicID(), Index);
#endif
}

} // extern "C"
