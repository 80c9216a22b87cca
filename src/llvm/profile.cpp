// Where time goes: the program's by its profile data, and the compiler's by -ftime-trace.

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/TimeProfiler.h"

#include "bridge.h"

using namespace llvm;

extern "C" {

bool prs_is_cold(Function *F, FunctionAnalysisManager *AM, BasicBlock *Block) {
  if (!F->hasProfileData())
    return false;
  ProfileSummaryInfo Summary(*F->getParent());
  // A partial profile has no counts for much that does run.
  return Summary.hasProfileSummary() && !Summary.hasPartialSampleProfile() &&
         Summary.isColdBlock(Block, &AM->getResult<BlockFrequencyAnalysis>(*F));
}

// Both do nothing unless the host is tracing.
void prs_begin_trace_event(Text Name) { timeTraceProfilerBegin(StringRef(Name), StringRef()); }
void prs_end_trace_event() { timeTraceProfilerEnd(); }

} // extern "C"
