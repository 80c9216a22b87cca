// Options in the source: __attribute__((annotate("polly-rs:..."))) on a function.

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"

#include "bridge.h"

using namespace llvm;

namespace {

constexpr StringLiteral Prefix = "polly-rs:";
constexpr StringLiteral LoopProperty = "polly-rs.options";

// The table has an entry {function, text, file, line, arguments} for each annotation.
bool isAnnotation(const User *Entry) {
  for (const User *Table : Entry->users())
    for (const User *Variable : Table->users())
      if (Variable->getName() == "llvm.global.annotations")
        return true;
  return false;
}

// The options of all our annotations on a function, in the order of the source.
std::string optionsOf(const Function &F) {
  const GlobalVariable *Variable = F.getParent()->getNamedGlobal("llvm.global.annotations");
  if (!Variable || !Variable->hasInitializer() || none_of(F.users(), isAnnotation))
    return {};
  std::string Options;
  for (const Value *Operand : Variable->getInitializer()->operands()) {
    auto *Entry = dyn_cast<ConstantStruct>(Operand);
    StringRef Words;
    if (Entry && Entry->getNumOperands() >= 2 && Entry->getOperand(0) == &F &&
        getConstantStringInfo(Entry->getOperand(1), Words) && Words.consume_front(Prefix))
      Options += Words.str() + ";";
  }
  return Options;
}

StringRef optionsOfLoop(MDNode *ID) {
  MDNode *Property = findOptionMDForLoopID(ID, LoopProperty);
  auto *Options = Property && Property->getNumOperands() == 2 ? dyn_cast<MDString>(Property->getOperand(1)) : nullptr;
  return Options ? Options->getString() : StringRef();
}

} // namespace

// Copies each function's options to its loops, so that they hold wherever it is inlined.
void markAnnotatedLoops(Module &M) {
  LLVMContext &Context = M.getContext();
  for (Function &F : M) {
    std::string Options = F.isDeclaration() ? "" : optionsOf(F);
    if (Options.empty())
      continue;
    MDNode *Property = MDNode::get(Context, {MDString::get(Context, LoopProperty), MDString::get(Context, Options)});
    DominatorTree Dominators(F);
    LoopInfo Loops(Dominators);
    for (Loop *L : Loops.getLoopsInPreorder())
      if (optionsOfLoop(L->getLoopID()).empty())
        L->setLoopID(makePostTransformationMetadata(Context, L->getLoopID(), {}, {Property}));
  }
}

extern "C" {

void prs_function_annotation(Function *F, void *User, TextSink Sink) { Sink(User, Text(optionsOf(*F))); }

void prs_loop_annotation(Instruction *Latch, void *User, TextSink Sink) {
  Sink(User, Text(optionsOfLoop(Latch->getMetadata(LLVMContext::MD_loop))));
}

bool prs_has_annotated_loop(Function *F, FunctionAnalysisManager *AM) {
  return any_of(AM->getResult<LoopAnalysis>(*F).getLoopsInPreorder(),
                [](Loop *L) { return !optionsOfLoop(L->getLoopID()).empty(); });
}

} // extern "C"
