//! Variables and small functions that new code adds to the module.

use super::inkwell::AddressSpace;
use super::inkwell::module::{Linkage, Module};
use super::inkwell::values::{AsValueRef, StructValue};
use super::sys::core::{LLVMGetNumOperands, LLVMGetOperand};
use super::{Function, Value};
use std::mem::ManuallyDrop;

const DESTRUCTORS: &str = "llvm.global_dtors";
/// That of a destructor that asks for none.
const DEFAULT_PRIORITY: u64 = 65535;

impl Function {
    /// The host owns the module, so it must not be dropped.
    fn inkwell_module(self) -> ManuallyDrop<Module<'static>> {
        ManuallyDrop::new(unsafe { Module::new(self.module()) })
    }

    pub fn variable_named(self, name: &str) -> Option<Value> {
        self.inkwell_module().get_global(name).map(|variable| Value::new(variable.as_value_ref()))
    }

    /// Adds an array of zeros as wide as pointers. The linker makes one of all that are `shared` under a name.
    pub fn add_counters(self, name: &str, count: u32, shared: bool) -> Value {
        let context = self.inkwell_context();
        let counter = if self.pointer_bits() == 64 { context.i64_type() } else { context.i32_type() };
        let variable = self.inkwell_module().add_global(counter.array_type(count), None, name);
        variable.set_initializer(&counter.array_type(count).const_zero());
        variable.set_linkage(if shared { Linkage::LinkOnceAny } else { Linkage::Internal });
        Value::new(variable.as_value_ref())
    }

    /// Adds a function of this module alone, with no blocks yet, that takes `pointers` and returns nothing.
    pub fn add_procedure(self, name: &str, pointers: usize) -> Function {
        let context = self.inkwell_context();
        let parameters = vec![context.ptr_type(AddressSpace::default()).into(); pointers];
        let ty = context.void_type().fn_type(&parameters, false);
        Function::from_inkwell(self.inkwell_module().add_function(name, ty, Some(Linkage::Internal)))
    }

    pub fn parameter(self, index: u32) -> Value {
        Value::new(self.inkwell().get_nth_param(index).expect("it has that parameter").as_value_ref())
    }

    /// Has this function, which takes nothing, called when the program ends.
    pub fn run_at_exit(self) {
        let (context, module) = (self.inkwell_context(), self.inkwell_module());
        let mut entries: Vec<StructValue> = Vec::new();
        // The length is part of the list's type, so a longer list takes its place.
        if let Some(list) = module.get_global(DESTRUCTORS) {
            if let Some(array) = list.get_initializer().map(|array| array.as_value_ref()) {
                let count = unsafe { LLVMGetNumOperands(array) }.unsigned_abs();
                entries.extend((0..count).map(|index| unsafe { StructValue::new(LLVMGetOperand(array, index)) }));
            }
            unsafe { list.delete() };
        }
        let priority = context.i32_type().const_int(DEFAULT_PRIORITY, false);
        let function = self.inkwell().as_global_value().as_pointer_value();
        let no_data = context.ptr_type(AddressSpace::default()).const_null();
        entries.push(context.const_struct(&[priority.into(), function.into(), no_data.into()], false));
        let array = entries[0].get_type().const_array(&entries);
        let list = module.add_global(array.get_type(), None, DESTRUCTORS);
        list.set_initializer(&array);
        list.set_linkage(Linkage::Appending);
    }
}
