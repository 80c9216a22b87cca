// Remarks, and the places and names of the source that they speak of.

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"

#include "bridge.h"

using namespace llvm;

namespace {

enum class RemarkKind : unsigned { Passed, Missed, Analysis };

bool isInStandardLibrary(const DILocation *Location) {
  StringRef File = Location->getFilename();
  return File.contains("library/core/src/") || File.contains("library/alloc/src/") || File.contains("include/c++/");
}

// The branch of a latch stands for its loop.
DILocation *placeOf(Instruction *At) {
  DILocation *Location = At->getDebugLoc().get();
  if (MDNode *ID = At->getMetadata(LLVMContext::MD_loop))
    for (const MDOperand &Operand : drop_begin(ID->operands()))
      if (auto *Start = dyn_cast_or_null<DILocation>(Operand)) {
        Location = Start;
        break;
      }
  // What is inlined from a standard library is reported at the user's call.
  while (Location && Location->getInlinedAt() && isInStandardLibrary(Location))
    Location = Location->getInlinedAt();
  return Location;
}

} // namespace

extern "C" {

bool prs_remarks_wanted(Function *F) { return OptimizationRemarkEmitter::allowExtraAnalysis(*F, "polly-rs"); }

// Hands the sink the file and its directory, if the line is known.
void prs_source_place(Instruction *At, unsigned *Line, unsigned *Column, void *User, TextSink Sink) {
  DILocation *Location = placeOf(At);
  if (!Location || !Location->getLine())
    return;
  *Line = Location->getLine();
  *Column = Location->getColumn();
  Sink(User, Text(Location->getFilename()));
  Sink(User, Text(Location->getDirectory()));
}

void prs_remark(Function *F, RemarkKind Kind, Text Name, Instruction *At, Text Message) {
  DebugLoc Location(placeOf(At));
  OptimizationRemarkEmitter Emitter(F, nullptr);
  switch (Kind) {
  case RemarkKind::Passed:
    return Emitter.emit(OptimizationRemark("polly-rs", Name, Location, At->getParent()) << StringRef(Message));
  case RemarkKind::Missed:
    return Emitter.emit(OptimizationRemarkMissed("polly-rs", Name, Location, At->getParent()) << StringRef(Message));
  case RemarkKind::Analysis:
    return Emitter.emit(OptimizationRemarkAnalysis("polly-rs", Name, Location, At->getParent()) << StringRef(Message));
  }
}

void prs_demangle(Text Symbol, void *User, TextSink Sink) { Sink(User, Text(demangle(StringRef(Symbol).str()))); }

} // extern "C"
