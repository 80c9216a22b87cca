// What LLVM knows of the machine, the operating system and its library.

#include "llvm-c/Core.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/ARMTargetParser.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/RISCVTargetParser.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <dlfcn.h>

#include "bridge.h"

using namespace llvm;

namespace {

// Laid out like their namesakes in platform.rs.
struct Machine {
  unsigned VectorBits, VectorRegisters, GeneralRegisters;
  bool HasMasks, HasNarrowMasks, VectorFloatsDiffer, IsGpu;
};
struct OperationCost {
  uint8_t Scalar, Vector, Latency;
};
enum class FloatUse : unsigned { None, Relaxed, Exact };

bool isFloat(const Value *V) { return V->getType()->isFPOrFPVectorTy(); }

// A module that names no target is built for the default one.
Triple tripleOf(const Function *F) {
  Triple Named(F->getParent()->getTargetTriple());
  return Named.str().empty() ? Triple(sys::getDefaultTargetTriple()) : Named;
}

// `Name` is that of a binary instruction, or of an intrinsic with one operand for floats or two for integers.
uint8_t costOf(const TargetTransformInfo &Target, StringRef Name, Type *T, TargetTransformInfo::TargetCostKind Kind) {
  InstructionCost Cost = InstructionCost::getInvalid();
  std::string Full = ("llvm." + Name).str();
  if (Intrinsic::ID Id = LLVMLookupIntrinsicID(Full.data(), Full.size())) {
    SmallVector<Type *> Operands(T->isFPOrFPVectorTy() ? 1 : 2, T);
    Cost = Target.getIntrinsicInstrCost(IntrinsicCostAttributes(Id, T, Operands), Kind);
  }
  for (unsigned Opcode = Instruction::BinaryOpsBegin; Opcode < Instruction::BinaryOpsEnd; ++Opcode)
    if (Name == Instruction::getOpcodeName(Opcode))
      Cost = Target.getArithmeticInstrCost(Opcode, T, Kind);
  // Only comparisons read a cost alike in all versions of LLVM. An invalid one is the greatest.
  uint8_t Number = 1;
  while (Number < UINT8_MAX && Cost > Number)
    ++Number;
  return Number;
}

} // namespace

extern "C" {

// The architecture, system, environment and object format, in their canonical spellings.
void prs_visit_triple(Function *F, void *User, TextSink Sink) {
  Triple Target = tripleOf(F);
  Sink(User, Text(Triple::getArchTypeName(Target.getArch())));
  Sink(User, Text(Target.isOSDarwin() ? "darwin" : Triple::getOSTypeName(Target.getOS())));
  Sink(User, Text(Triple::getEnvironmentTypeName(Target.getEnvironment())));
  Sink(User, Text(Triple::getObjectFormatTypeName(Target.getObjectFormat())));
}

bool prs_is_kernel_code(Function *F) { return F->getParent()->getCodeModel() == CodeModel::Kernel; }

// flang does not register the parser that inline assembly needs, though its LLVM has one.
bool prs_load_assembler(Function *F) {
  std::string Error;
  Triple Wanted = tripleOf(F);
  const Target *Backend = TargetRegistry::lookupTarget("", Wanted, Error);
  if (!Backend)
    return false;
  std::string Initializer = ("LLVMInitialize" + Twine(Backend->getBackendName()) + "AsmParser").str();
  if (void *Initialize = Backend->hasMCAsmParser() ? nullptr : dlsym(RTLD_DEFAULT, Initializer.c_str()))
    reinterpret_cast<void (*)()>(Initialize)();
  return Backend->hasMCAsmParser();
}

void prs_machine(Function *F, FunctionAnalysisManager *AM, Machine *Facts) {
  auto &Target = AM->getResult<TargetIRAnalysis>(*F);
  Facts->VectorBits = Target.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector).getFixedValue();
  Facts->VectorRegisters = Target.getNumberOfRegisters(Target.getRegisterClassForType(true));
  Facts->GeneralRegisters = Target.getNumberOfRegisters(Target.getRegisterClassForType(false));
  auto CanMask = [&](unsigned Bits) {
    Type *Lanes = FixedVectorType::get(Type::getIntNTy(F->getContext(), Bits), std::max(Facts->VectorBits / Bits, 2u));
#if LLVM_VERSION_MAJOR >= 21
    return Target.isLegalMaskedLoad(Lanes, Align(Bits / 8), 0) && Target.isLegalMaskedStore(Lanes, Align(Bits / 8), 0);
#else
    return Target.isLegalMaskedLoad(Lanes, Align(Bits / 8)) && Target.isLegalMaskedStore(Lanes, Align(Bits / 8));
#endif
  };
  Facts->HasMasks = CanMask(32);
  Facts->HasNarrowMasks = CanMask(8);
  Facts->VectorFloatsDiffer = Target.isFPVectorizationPotentiallyUnsafe();
  Facts->IsGpu = Target.hasBranchDivergence();
}

void prs_operation_cost(Function *F, FunctionAnalysisManager *AM, Text Name, bool IsFloat, unsigned Bits, unsigned Lanes,
                        OperationCost *Cost) {
  auto &Target = AM->getResult<TargetIRAnalysis>(*F);
  LLVMContext &Context = F->getContext();
  Type *Element = !IsFloat    ? Type::getIntNTy(Context, Bits)
                  : Bits > 32 ? Type::getDoubleTy(Context)
                              : Type::getFloatTy(Context);
  Cost->Scalar = costOf(Target, Name, Element, TargetTransformInfo::TCK_RecipThroughput);
  Cost->Vector = costOf(Target, Name, FixedVectorType::get(Element, Lanes), TargetTransformInfo::TCK_RecipThroughput);
  Cost->Latency = costOf(Target, Name, Element, TargetTransformInfo::TCK_Latency);
}

bool prs_library_has(Function *F, FunctionAnalysisManager *AM, Text Name) {
  LibFunc Known;
  auto &Library = AM->getResult<TargetLibraryAnalysis>(*F);
  return Library.getLibFunc(StringRef(Name), Known) && Library.has(Known) && Library.getName(Known) == StringRef(Name);
}

// Whether the library of -fveclib has the callee for so many lanes.
bool prs_vector_library_has(Function *F, FunctionAnalysisManager *AM, CallInst *Call, unsigned Lanes) {
  auto &Library = AM->getResult<TargetLibraryAnalysis>(*F);
  return !Library.getVectorizedFunction(Call->getCalledFunction()->getName(), ElementCount::getFixed(Lanes)).empty();
}

// Whether the name is unused in the module, or is that of a function from elsewhere.
bool prs_is_foreign_name(Function *F, Text Name) {
  GlobalValue *Named = F->getParent()->getNamedValue(Name);
  return !Named || (isa<Function>(Named) && Named->isDeclaration());
}

// A declaration that is there already stays as it is.
Value *prs_declare(Function *F, Text Name, Type *Result, Type **Parameters, unsigned Count, bool Weak) {
  if (GlobalValue *Named = F->getParent()->getNamedValue(Name))
    return Named;
  return Function::Create(FunctionType::get(Result, ArrayRef(Parameters, Count), false),
                          Weak ? Function::ExternalWeakLinkage : Function::ExternalLinkage, StringRef(Name),
                          F->getParent());
}

// A variable of this module alone, made on first use, that starts as zero.
Value *prs_private_variable(Function *F, Text Name, Type *T) {
  if (GlobalVariable *Named = F->getParent()->getNamedGlobal(Name))
    return Named;
  return new GlobalVariable(*F->getParent(), T, false, GlobalValue::InternalLinkage, Constant::getNullValue(T),
                            StringRef(Name));
}

FloatUse prs_float_use(Function *F) {
  FloatUse Found = FloatUse::None;
  for (Instruction &I : instructions(F)) {
    bool OnlyMoves = isa<LoadInst, StoreInst, PHINode, SelectInst, ReturnInst>(I);
    if (OnlyMoves || !(isFloat(&I) || any_of(I.operand_values(), isFloat)))
      continue;
    if (isa<FPMathOperator>(I) && !isa<CastInst>(I) && !I.isFast())
      return FloatUse::Exact;
    Found = FloatUse::Relaxed;
  }
  return Found;
}

void prs_visit_processors(bool OfX86, void *User, TextSink Sink) {
  SmallVector<StringRef, 0> Names;
  if (OfX86) {
    X86::fillValidCPUArchList(Names, true);
  } else {
    AArch64::fillValidCPUArchList(Names);
    ARM::fillValidCPUArchList(Names);
    RISCV::fillValidCPUArchList(Names, false);
    RISCV::fillValidCPUArchList(Names, true);
  }
  for (StringRef Name : Names)
    Sink(User, Text(Name));
}

// Nothing for a name that is not that of a 64-bit x86.
void prs_visit_x86_features(Text Processor, void *User, TextSink Sink) {
  SmallVector<StringRef, 0> Features;
  if (X86::parseArchX86(Processor, true) != X86::CK_None)
    X86::getFeaturesForCPU(Processor, Features);
  for (StringRef Feature : Features)
    Sink(User, Text(Feature));
}

} // extern "C"
