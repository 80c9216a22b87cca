// The pass manager's view of the plugin: passes and analyses that call into Rust.

#include "llvm/IR/PassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Regex.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#include <dlfcn.h>

#include "bridge.h"

using namespace llvm;

extern "C" {
void *polly_rs_parse_pass(Text Name);
void *polly_rs_default_pass(bool HostVectorizes);
bool polly_rs_run_pass(void *Pass, Function *, FunctionAnalysisManager *);
void polly_rs_drop(void *Object);
}

void markAnnotatedLoops(Module &M);

namespace {

using RustObject = std::shared_ptr<void>;

struct PollyRsPass : PassInfoMixin<PollyRsPass> {
  RustObject Pass;
  std::string Spelling;

  PollyRsPass(void *Pass, StringRef Spelling) : Pass(Pass, polly_rs_drop), Spelling(Spelling) {}

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM) {
    return polly_rs_run_pass(Pass.get(), &F, &AM) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)>) { Out << Spelling; }
  static StringRef name() { return "PollyRsPass"; }
  // An optnone function gets a remark too.
  static bool isRequired() { return true; }
};

struct MarkLoopsPass : PassInfoMixin<MarkLoopsPass> {
  static constexpr StringLiteral Spelling = "polly-mark-annotated-loops";

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    markAnnotatedLoops(M);
    return PreservedAnalyses::all();
  }
  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)>) { Out << Spelling; }
  static StringRef name() { return "PollyRsMarkLoopsPass"; }
};

// A place in the analysis manager's cache that Rust fills on first use.
template <unsigned Kind> struct CachedAnalysis : AnalysisInfoMixin<CachedAnalysis<Kind>> {
  struct Result {
    RustObject Object;
  };
  Result run(Function &, FunctionAnalysisManager &) { return {}; }
  static StringRef name() { return Kind ? "PollyRsScopInfoAnalysis" : "PollyRsDetectionAnalysis"; }
  static inline AnalysisKey Key;
};

RustObject &cached(Function &F, FunctionAnalysisManager &AM, unsigned Kind) {
  return Kind ? AM.getResult<CachedAnalysis<1>>(F).Object : AM.getResult<CachedAnalysis<0>>(F).Object;
}

template <unsigned Kind> bool addInvalidation(FunctionPassManager &Passes) {
  Passes.addPass(InvalidateAnalysisPass<CachedAnalysis<Kind>>());
  return true;
}

// How a flag stores its value. The host's own Polly fixes that for the flags that it has.
enum class FlagType : unsigned { Bool, ExternalBool, String, Strings, Int, Ints, Enum };

template <typename Flag> Flag &as(cl::Option *Option) { return *static_cast<Flag *>(Option); }

// -fno-vectorize shows only in the builder's tuning options, which have no accessor. C++ lets an
// explicit instantiation name a private member.
const PipelineTuningOptions &tuningOf(const PassBuilder &Builder);
template <PipelineTuningOptions PassBuilder::*Member> struct TuningAccess {
  friend const PipelineTuningOptions &tuningOf(const PassBuilder &Builder) { return Builder.*Member; }
};
template struct TuningAccess<&PassBuilder::PTO>;

} // namespace

extern "C" {

unsigned prs_plugin_api_version() { return LLVM_PLUGIN_API_VERSION; }
unsigned prs_built_for_version() { return LLVM_VERSION_MAJOR; }

unsigned prs_host_version() {
  unsigned Major = 0, Minor, Patch;
  // A weak reference would not do: inkwell has a strong one, which the linker prefers.
  if (void *GetVersion = dlsym(RTLD_DEFAULT, "LLVMGetVersion"))
    reinterpret_cast<void (*)(unsigned *, unsigned *, unsigned *)>(GetVersion)(&Major, &Minor, &Patch);
  return Major;
}

void prs_register_annotations(PassBuilder *Builder) {
  Builder->registerPipelineStartEPCallback([](ModulePassManager &Passes, OptimizationLevel Level) {
    if (Level.getSpeedupLevel() >= 2)
      Passes.addPass(MarkLoopsPass());
  });
  Builder->registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == MarkLoopsPass::Spelling)
          Passes.addPass(MarkLoopsPass());
        return Name == MarkLoopsPass::Spelling;
      });
}

void prs_register_analyses(PassBuilder *Builder) {
  Builder->registerAnalysisRegistrationCallback([](FunctionAnalysisManager &AM) {
    AM.registerPass([] { return CachedAnalysis<0>(); });
    AM.registerPass([] { return CachedAnalysis<1>(); });
  });
}

bool prs_add_pass(FunctionPassManager *Passes, Text Spelling) {
  StringRef Name = Spelling;
  if (Name == "invalidate<polly-detect>")
    return addInvalidation<0>(*Passes) && addInvalidation<1>(*Passes);
  if (Name == "invalidate<polly-function-scops>")
    return addInvalidation<1>(*Passes);
  void *Pass = polly_rs_parse_pass(Spelling);
  if (Pass)
    Passes->addPass(PollyRsPass(Pass, Name));
  return Pass;
}

bool prs_host_vectorizes(PassBuilder *Builder) { return tuningOf(*Builder).LoopVectorization; }

void prs_add_default_pass(FunctionPassManager *Passes, bool HostVectorizes) {
  Passes->addPass(PollyRsPass(polly_rs_default_pass(HostVectorizes), "polly-codegen"));
}

void prs_register(PassBuilder *Builder) {
  prs_register_annotations(Builder);
  prs_register_analyses(Builder);
  Builder->registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        return prs_add_pass(&Passes, Text(Name));
      });
  bool Vectorizes = prs_host_vectorizes(Builder);
  Builder->registerVectorizerStartEPCallback([Vectorizes](FunctionPassManager &Passes, OptimizationLevel Level) {
    if (Level.getSpeedupLevel() >= 2)
      prs_add_default_pass(&Passes, Vectorizes);
  });
}

void *prs_cached(Function *F, FunctionAnalysisManager *AM, unsigned Kind) { return cached(*F, *AM, Kind).get(); }

void prs_cache(Function *F, FunctionAnalysisManager *AM, unsigned Kind, void *Object) {
  cached(*F, *AM, Kind) = RustObject(Object, polly_rs_drop);
}

void prs_run_pipeline(Function *F, FunctionAnalysisManager *AM, Text Pipeline) {
  AM->invalidate(*F, PreservedAnalyses::none());
  FunctionPassManager Passes;
  cantFail(PassBuilder().parsePassPipeline(Passes, Pipeline));
  // LLVM 18 has the body in its header. A copy inlined here would tag the function with this
  // library's type id, which the host's instrumentation does not know.
  auto volatile Run = &FunctionPassManager::run;
  (Passes.*Run)(*F, *AM);
}

// Command-line flags

// `Name` must live as long as the process.
void prs_declare_flag(Text Spelling, FlagType Type) {
  StringRef Name = Spelling;
  if (cl::getRegisteredOptions().count(Name))
    return;
  cl::desc About("See the documentation of polly-rs");
  switch (Type) {
  case FlagType::Bool:
    new cl::opt<bool>(Name, About, cl::Hidden);
    break;
  case FlagType::ExternalBool:
    new cl::opt<bool, true>(Name, About, cl::Hidden, cl::location(*new bool()));
    break;
  case FlagType::String:
    new cl::opt<std::string>(Name, About, cl::Hidden);
    break;
  case FlagType::Strings:
    new cl::list<std::string>(Name, About, cl::Hidden, cl::CommaSeparated);
    break;
  case FlagType::Int:
    new cl::opt<int>(Name, About, cl::Hidden);
    break;
  case FlagType::Ints:
    new cl::list<int>(Name, About, cl::Hidden, cl::CommaSeparated);
    break;
  case FlagType::Enum:
    enum class Granularity { Block, Independent, Store };
    new cl::opt<Granularity>(Name, About, cl::Hidden,
                             cl::values(clEnumValN(Granularity::Block, "bb", ""),
                                        clEnumValN(Granularity::Independent, "scalar-indep", ""),
                                        clEnumValN(Granularity::Store, "store", "")));
    break;
  }
}

void prs_visit_given_flags(void *User, TextSink Sink) {
  for (auto &Entry : cl::getRegisteredOptions())
    if (Entry.second->getNumOccurrences())
      Sink(User, Text(Entry.second->ArgStr));
}

void prs_visit_flag_values(Text Name, FlagType Type, void *User, TextSink Sink) {
  cl::Option *Option = cl::getRegisteredOptions().lookup(Name);
  auto Emit = [&](const std::string &Value) { Sink(User, Text(Value)); };
  enum class AnyEnum {};
  switch (Type) {
  case FlagType::Bool:
    return Emit(as<cl::opt<bool>>(Option) ? "true" : "false");
  case FlagType::ExternalBool:
    return Emit(as<cl::opt<bool, true>>(Option) ? "true" : "false");
  case FlagType::String:
    return Emit(as<cl::opt<std::string>>(Option));
  case FlagType::Int:
    return Emit(std::to_string(as<cl::opt<int>>(Option)));
  case FlagType::Enum:
    return Emit(std::to_string(static_cast<int>(as<cl::opt<AnyEnum>>(Option).getValue())));
  case FlagType::Strings:
    for (const std::string &Value : as<cl::list<std::string>>(Option))
      Emit(Value);
    return;
  case FlagType::Ints:
    for (int Value : as<cl::list<int>>(Option))
      Emit(std::to_string(Value));
    return;
  }
}

bool prs_regex_matches(Text Pattern, Text Subject, bool *Valid) {
  Regex Expression{StringRef(Pattern)};
  *Valid = Expression.isValid();
  return *Valid && Expression.match(Subject);
}

} // extern "C"
