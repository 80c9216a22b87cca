//! Functions as wholes: their attributes, their callers, and making new ones.

use super::host::Analyses;
use super::inkwell::attributes::{Attribute, AttributeLoc};
use super::inkwell::context::ContextRef;
use super::inkwell::values::{AsValueRef, CallSiteValue, FunctionValue};
use super::sys::core::{LLVMGetCalledValue, LLVMGetFirstFunction};
use super::text::{TextSink, collect_texts};
use super::{Block, Function, Host, Opcode, Text, Type, Value, bridge};
use std::ffi::c_void;
use std::iter::successors;

bridge! {
    fn prs_outline(*const Block, u32, bool, Text) -> Option<Value>;
    fn prs_visit_attributes(Function, *mut c_void, TextSink);
    fn prs_merge_into_twin(Function);
    fn prs_has_collector(Function) -> bool;
    fn prs_append_assembly(Block, Type, Text, Text, *const Value, u32) -> Value;
    fn prs_add_funclet_bundles(Function);
    fn prs_uses_private_variable(Function) -> bool;
    fn prs_recompute_globals(Function, Analyses);
    fn prs_forget_analyses(Function, Analyses);
}

/// The number of one of LLVM's own attributes, if this version has it.
fn attribute_kind(name: &str) -> Option<u32> {
    Some(Attribute::get_named_enum_kind_id(name)).filter(|&kind| kind != 0)
}

/// The function itself, then each of its parameters.
fn attribute_places(parameters: u32) -> impl Iterator<Item = AttributeLoc> {
    [AttributeLoc::Function].into_iter().chain((0..parameters).map(AttributeLoc::Param))
}

impl Function {
    pub(super) fn inkwell(self) -> FunctionValue<'static> {
        unsafe { FunctionValue::new(self.as_value().raw()) }.expect("it is a function")
    }

    pub(super) fn from_inkwell(function: FunctionValue) -> Function {
        Function::new(Value::new(function.as_value_ref()))
    }

    pub(super) fn inkwell_context(self) -> ContextRef<'static> {
        unsafe { ContextRef::new(self.context()) }
    }

    /// All functions of its module, declarations too.
    pub fn neighbours(self) -> impl Iterator<Item = Function> {
        let first = unsafe { FunctionValue::new(LLVMGetFirstFunction(self.module())) };
        successors(first, |function| function.get_next_function()).map(Function::from_inkwell)
    }

    /// The calls and invokes that name it.
    pub fn calls(self) -> Vec<Value> {
        let is_call = |user: &Value| matches!(user.opcode(), Some(Opcode::LLVMCall | Opcode::LLVMInvoke));
        let names_it = |call: &Value| unsafe { LLVMGetCalledValue(call.raw()) } == self.as_value().raw();
        self.as_value().users().filter(is_call).filter(names_it).collect()
    }

    /// Those that call it directly or through others.
    pub fn callers(self) -> Vec<Function> {
        let mut found = vec![self];
        let mut seen = std::collections::HashSet::from([self.as_value()]);
        let mut next = 0;
        while let Some(callee) = found.get(next) {
            let callers = callee.calls().into_iter().filter_map(Value::block).map(Block::function);
            found.extend(callers.filter(|caller| seen.insert(caller.as_value())));
            next += 1;
        }
        found.split_off(1)
    }

    pub fn rename(self, name: &str) {
        self.inkwell().as_global_value().set_name(name);
    }

    /// As numbered in LLVM's `CallingConv.h`.
    pub fn calling_convention(self) -> u32 {
        self.inkwell().get_call_conventions()
    }

    pub fn is_in_comdat(self) -> bool {
        self.inkwell().as_global_value().get_comdat().is_some()
    }

    pub fn has_garbage_collector(self) -> bool {
        unsafe { prs_has_collector(self) }
    }

    /// The names of its attributes, LLVM's own and those in quotes.
    pub fn attribute_names(self) -> Vec<String> {
        collect_texts(|user, sink| unsafe { prs_visit_attributes(self, user, sink) })
    }

    fn attribute(self, place: AttributeLoc, name: &str) -> Option<Attribute> {
        let own = attribute_kind(name).and_then(|kind| self.inkwell().get_enum_attribute(place, kind));
        own.or_else(|| self.inkwell().get_string_attribute(place, name))
    }

    pub fn has_attribute(self, name: &str) -> bool {
        self.attribute(AttributeLoc::Function, name).is_some()
    }

    /// On itself or on a parameter.
    pub fn has_attribute_anywhere(self, name: &str) -> bool {
        attribute_places(self.inkwell().count_params()).any(|place| self.attribute(place, name).is_some())
    }

    pub fn string_attribute(self, name: &str) -> Option<String> {
        let found = self.inkwell().get_string_attribute(AttributeLoc::Function, name)?;
        Some(found.get_string_value().to_string_lossy().into_owned())
    }

    fn plain_attribute(self, name: &str) -> Attribute {
        self.inkwell_context().create_enum_attribute(attribute_kind(name).expect("LLVM has this attribute"), 0)
    }

    /// One of LLVM's own that takes no value.
    pub fn add_attribute(self, name: &str) {
        self.inkwell().add_attribute(AttributeLoc::Function, self.plain_attribute(name));
    }

    pub fn add_parameter_attribute(self, parameter: u32, name: &str) {
        self.inkwell().add_attribute(AttributeLoc::Param(parameter), self.plain_attribute(name));
    }

    /// If another private function of the module has the same code and attributes, its callers call that,
    /// and it is deleted. No pass may have seen it yet.
    pub fn merge_into_twin(self) {
        unsafe { prs_merge_into_twin(self) }
    }

    pub fn set_string_attribute(self, name: &str, value: &str) {
        let attribute = self.inkwell_context().create_string_attribute(name, value);
        self.inkwell().add_attribute(AttributeLoc::Function, attribute);
    }

    pub fn copy_attribute(self, from: Function, name: &str) {
        if let Some(attribute) = from.attribute(AttributeLoc::Function, name) {
            self.inkwell().add_attribute(AttributeLoc::Function, attribute);
        }
    }

    /// From itself and from its parameters.
    pub fn remove_attribute(self, name: &str) {
        let function = self.inkwell();
        function.remove_string_attribute(AttributeLoc::Function, name);
        if let Some(kind) = attribute_kind(name) {
            attribute_places(function.count_params()).for_each(|place| function.remove_enum_attribute(place, kind));
        }
    }

    /// Gives each call in a handler of Windows' or WebAssembly's exceptions the bundle that names
    /// the handler. Such a call is replaced, so a handle to it is stale afterwards.
    pub fn add_funclet_bundles(self) {
        unsafe { prs_add_funclet_bundles(self) }
    }

    /// Whether it names a variable that no other module can.
    pub fn uses_private_variable(self) -> bool {
        unsafe { prs_uses_private_variable(self) }
    }
}

impl Value {
    fn call_site(self) -> CallSiteValue<'static> {
        assert!(matches!(self.opcode(), Some(Opcode::LLVMCall | Opcode::LLVMInvoke)), "it is a call");
        unsafe { CallSiteValue::new(self.raw()) }
    }

    /// The function that a direct call calls.
    pub fn called_function(self) -> Function {
        Function::new(Value::new(unsafe { LLVMGetCalledValue(self.raw()) }))
    }

    /// Adds one of LLVM's own attributes to a call, or to one `argument` of it.
    pub fn add_call_attribute(self, argument: Option<u32>, name: &str) {
        let function = self.block().expect("the call is in a block").function();
        let place = argument.map_or(AttributeLoc::Function, AttributeLoc::Param);
        self.call_site().add_attribute(place, function.plain_attribute(name));
    }

    /// Removes one of LLVM's own attributes from a call and from its arguments.
    pub fn remove_call_attribute(self, name: &str) {
        let call = self.call_site();
        if let Some(kind) = attribute_kind(name) {
            attribute_places(call.count_arguments()).for_each(|place| call.remove_enum_attribute(place, kind));
        }
    }
}

impl Block {
    /// Appends inline assembly that has side effects.
    pub fn append_assembly(self, result: Type, code: &str, constraints: &str, arguments: &[Value]) -> Value {
        let count = arguments.len() as u32;
        unsafe { prs_append_assembly(self, result, code.into(), constraints.into(), arguments.as_ptr(), count) }
    }
}

impl Host {
    /// Brings up to date what LLVM has worked out about the module's variables, if it has.
    pub fn recompute_globals(self) {
        unsafe { prs_recompute_globals(self.function, self.analyses) }
    }

    /// Drops the cached analyses of another function.
    pub fn forget_analyses_of(self, other: Function) {
        unsafe { prs_forget_analyses(other, self.analyses) }
    }
}

/// Moves `blocks`, entered through the first, into a new function in the same section and comdat,
/// and returns its call. With `one_argument` all that it uses is passed through one pointer.
pub fn outline(blocks: &[Block], one_argument: bool, suffix: &str) -> Option<Value> {
    unsafe { prs_outline(blocks.as_ptr(), blocks.len() as u32, one_argument, suffix.into()) }
}
