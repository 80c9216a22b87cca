//! Schedule trees, the scheduler, dataflow and generated syntax trees.

use super::context::{attempt, ctx};
use super::ffi::{Ctx, Dim, Raw, call, checked, object, owned_text, textual};
use super::functions::{Aff, PwAff};
use super::sets::{Map, Set, Space, UnionMap, UnionSet};
use isl_rs::{ASTExprOpType, ASTExprType, ASTLoopType, ScheduleNodeType};
use std::ffi::{c_char, c_int};

object! { Schedule "isl_schedule" {
    new from_domain(domain: &UnionSet) -> Schedule;
    keep root = "schedule_get_root"() -> Node;
    take sequence(next: &Schedule) -> Schedule;
    take insert_partial_schedule(band: &Band) -> Schedule;
}}

object! { Node "isl_schedule_node" {
    keep kind = "schedule_node_get_type"() -> ScheduleNodeType;
    keep band = "schedule_node_band_get_partial_schedule_union_map"() -> UnionMap;
    keep schedule = "schedule_node_get_schedule"() -> Schedule;
    keep n_children() -> usize;
    keep depth = "schedule_node_get_schedule_depth"() -> usize;
    take child(position: usize) -> Node;
    take parent() -> Node;
    take insert_guard(guard: &Set) -> Node;
    take insert_mark(name: &str) -> Node;
    take set_loop_type = "schedule_node_band_member_set_ast_loop_type"(member: usize, kind: ASTLoopType) -> Node;
}}

object! { Row "isl_union_pw_aff" {
    new empty(space: &Space) -> Row;
    take add_pw_aff(function: &PwAff) -> Row;
    take to_band = "multi_union_pw_aff_from_union_pw_aff"() -> Band;
}}

object! { Band "isl_multi_union_pw_aff" {} }

object! { Constraints "isl_schedule_constraints" {
    new on_domain(domain: &UnionSet) -> Constraints;
    take set_validity(validity: &UnionMap) -> Constraints;
    take compute_schedule() -> Schedule;
}}

object! { IdList "isl_id_list" {
    take add(name: &str) -> IdList;
}}

object! { Build "isl_ast_build" {
    new from_context(context: &Set) -> Build;
    take set_iterators(names: &IdList) -> Build;
}}

object! { AstNode "isl_ast_node" {
    keep kind = "ast_node_get_type"() -> usize;
    keep for_get_iterator() -> AstExpr;
    keep for_get_init() -> AstExpr;
    keep for_get_cond() -> AstExpr;
    keep for_get_inc() -> AstExpr;
    keep for_get_body() -> AstNode;
    keep if_get_cond() -> AstExpr;
    keep if_get_then_node() -> AstNode;
    keep if_has_else_node() -> bool;
    keep if_get_else_node() -> AstNode;
    keep block_get_children() -> AstNodeList;
    keep mark_get_id() -> String;
    keep mark_get_node() -> AstNode;
    keep user_get_expr() -> AstExpr;
}}

object! { AstNodeList "isl_ast_node_list" {
    keep size() -> usize;
    keep get_at(index: usize) -> AstNode;
}}

object! { AstExpr "isl_ast_expr" {
    keep kind = "ast_expr_get_type"() -> ASTExprType;
    keep op_get_type() -> ASTExprOpType;
    keep op_get_n_arg() -> usize;
    keep op_get_arg(position: usize) -> AstExpr;
    keep id_get_id() -> String;
    keep int_get_val() -> Option<i64>;
}}

textual!(Schedule "isl_schedule");

impl Node {
    /// Where statements take turns in a loop, such as one on even iterations and one on odd, isl would
    /// shift them into one iteration, and the loop's variable would no longer be their row. It does not
    /// if a node inside refers to that variable, as even a guard does that always holds.
    fn with_anchored_leaves(self, params: &Space) -> Node {
        if self.kind() == ScheduleNodeType::Leaf && self.depth() > 0 {
            return self.insert_guard(&Set::universe(&params.add_unnamed_tuple(self.depth())));
        }
        (0..self.n_children()).fold(self, |node, child| node.child(child).with_anchored_leaves(params).parent())
    }
}

impl Schedule {
    /// Puts a loop over `rows`, one for each statement, around this schedule. `separate` asks
    /// for one loop for each range in which the same statements run, so that none is guarded.
    pub fn inside_loop(&self, params: &Space, rows: &[Aff], separate: bool, mark: &str) -> Schedule {
        let row = rows.iter().fold(Row::empty(params), |row, function| row.add_pw_aff(&function.to_pw()));
        let band = self.insert_partial_schedule(&row.to_band()).root().child(0);
        let band = band.set_loop_type(0, if separate { ASTLoopType::Separate } else { ASTLoopType::Atomic });
        if mark.is_empty() { band } else { band.insert_mark(mark) }.schedule()
    }

    /// The outermost permutable band that isl's scheduler finds, one relation for each statement.
    pub fn outer_band(domain: &UnionSet, validity: &UnionMap) -> Option<Vec<Map>> {
        // With its coefficients bounded, isl may find no schedule, which it reports as an error.
        let top = attempt(|| Constraints::on_domain(domain).set_validity(validity).compute_schedule())?;
        let top = top.root().child(0);
        (top.kind() == ScheduleNodeType::Band).then(|| top.band().maps())
    }

    /// The loops that run this schedule, with the given iterator names by depth.
    /// With `whole_iterations`, all that one iteration of a loop runs stays in one piece of that loop.
    pub fn syntax_tree(&self, context: &Set, iterators: &[String], whole_iterations: bool) -> AstNode {
        unsafe extern "C" {
            fn isl_options_set_ast_build_group_coscheduled(ctx: Raw, value: c_int) -> c_int;
        }
        unsafe { isl_options_set_ast_build_group_coscheduled(ctx(), whole_iterations.into()) };
        let names = call!("isl_id_list_alloc", true, (Ctx => Ctx, iterators.len() => usize) -> IdList);
        let names = iterators.iter().fold(names, |names, name| names.add(name));
        let build = Build::from_context(context).set_iterators(&names);
        let anchored = self.root().with_anchored_leaves(&context.space()).schedule();
        call!("isl_ast_build_node_from_schedule", true, (Kept(&build) => Kept, &anchored => &Schedule) -> AstNode)
    }

    /// The tree in isl's block YAML.
    pub fn to_yaml(&self) -> String {
        unsafe extern "C" {
            fn isl_printer_to_str(ctx: Raw) -> Raw;
            fn isl_printer_set_yaml_style(printer: Raw, style: c_int) -> Raw;
            fn isl_printer_print_schedule(printer: Raw, schedule: Raw) -> Raw;
            fn isl_printer_get_str(printer: Raw) -> *mut c_char;
            fn isl_printer_free(printer: Raw) -> Raw;
        }
        const BLOCK_STYLE: c_int = 0;
        unsafe {
            let printer = isl_printer_set_yaml_style(isl_printer_to_str(ctx()), BLOCK_STYLE);
            let printer = checked(isl_printer_print_schedule(printer, self.0));
            let text = isl_printer_get_str(printer);
            isl_printer_free(printer);
            owned_text(text)
        }
    }
}

/// A build that the callee only borrows, beside arguments that it consumes.
struct Kept<'a>(&'a Build);

impl super::ffi::Arg for Kept<'_> {
    type C = Raw;
    fn pass(self, _: bool) -> Raw {
        self.0.0
    }
}

pub enum NodeView {
    For { iterator: AstExpr, first: AstExpr, condition: AstExpr, step: AstExpr, body: AstNode },
    If { condition: AstExpr, then: AstNode, otherwise: Option<AstNode> },
    Block(Vec<AstNode>),
    Mark(String, AstNode),
    User(AstExpr),
}

// `enum isl_ast_node_type`. isl-rs numbers it from 0, and so takes each kind for the next.
const NODE_FOR: usize = 1;
const NODE_IF: usize = 2;
const NODE_BLOCK: usize = 3;
const NODE_MARK: usize = 4;

impl AstNode {
    pub fn view(&self) -> NodeView {
        match self.kind() {
            NODE_FOR => NodeView::For {
                iterator: self.for_get_iterator(),
                first: self.for_get_init(),
                condition: self.for_get_cond(),
                step: self.for_get_inc(),
                body: self.for_get_body(),
            },
            NODE_IF => NodeView::If {
                condition: self.if_get_cond(),
                then: self.if_get_then_node(),
                otherwise: self.if_has_else_node().then(|| self.if_get_else_node()),
            },
            NODE_BLOCK => {
                let children = self.block_get_children();
                NodeView::Block((0..children.size()).map(|index| children.get_at(index)).collect())
            }
            NODE_MARK => NodeView::Mark(self.mark_get_id(), self.mark_get_node()),
            _ => NodeView::User(self.user_get_expr()),
        }
    }
}

/// The operators of `isl_ast_expr_op_type`, less the distinctions that do not change a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AstOp {
    And,
    Or,
    Max,
    Min,
    Neg,
    Add,
    Sub,
    Mul,
    /// A division that is exact, or of a dividend that is not negative.
    Div,
    FloorDiv,
    /// A remainder of a dividend that is not negative, or one that is only compared with zero.
    Rem,
    Select,
    Eq,
    Le,
    Lt,
    Ge,
    Gt,
    Call,
}

impl AstOp {
    fn of(operator: ASTExprOpType) -> AstOp {
        use ASTExprOpType as Isl;
        match operator {
            Isl::And | Isl::AndThen => AstOp::And,
            Isl::Or | Isl::OrElse => AstOp::Or,
            Isl::Max => AstOp::Max,
            Isl::Min => AstOp::Min,
            Isl::Minus => AstOp::Neg,
            Isl::Add => AstOp::Add,
            Isl::Sub => AstOp::Sub,
            Isl::Mul => AstOp::Mul,
            Isl::Div | Isl::PdivQ => AstOp::Div,
            Isl::FdivQ => AstOp::FloorDiv,
            Isl::PdivR | Isl::ZdivR => AstOp::Rem,
            Isl::Cond | Isl::Select => AstOp::Select,
            Isl::Eq => AstOp::Eq,
            Isl::Le => AstOp::Le,
            Isl::Lt => AstOp::Lt,
            Isl::Ge => AstOp::Ge,
            Isl::Gt => AstOp::Gt,
            Isl::Call => AstOp::Call,
            Isl::Access | Isl::Member | Isl::AddressOf | Isl::Error => unreachable!("no loop of ours has {operator:?}"),
        }
    }
}

pub enum ExprView {
    Op(AstOp, Vec<AstExpr>),
    Name(String),
    /// `None` beyond 64 bits.
    Int(Option<i64>),
}

impl AstExpr {
    pub fn view(&self) -> ExprView {
        match self.kind() {
            ASTExprType::Op => {
                let arguments = (0..self.op_get_n_arg()).map(|position| self.op_get_arg(position));
                ExprView::Op(AstOp::of(self.op_get_type()), arguments.collect())
            }
            ASTExprType::Id => ExprView::Name(self.id_get_id()),
            ASTExprType::Int => ExprView::Int(self.int_get_val()),
            ASTExprType::Error => unreachable!("a failure has unwound"),
        }
    }

    /// The test for `set` at points of `context`. Its dimensions are called `names`.
    pub fn of_set(set: &Set, context: &Set, names: &[String]) -> AstExpr {
        let (set, context) = (dims_as_params(set, names), dims_as_params(context, names));
        let context = context.align_params(&set.space());
        let (build, set) = (Build::from_context(&context), set.align_params(&context.space()));
        call!("isl_ast_build_expr_from_set", true, (Kept(&build) => Kept, &set => &Set) -> AstExpr)
    }

    /// The value of `function` where it is defined. Its dimensions are called `names`.
    pub fn of_function(function: &PwAff, names: &[String]) -> AstExpr {
        let mut function = function.clone();
        if !names.is_empty() {
            let params = function.domain_space().dim(Dim::Param);
            function = function.move_dims(Dim::Param, params, Dim::In, 0, names.len());
            for (position, name) in names.iter().enumerate() {
                function = function.set_dim_name(Dim::Param, params + position, name);
            }
        }
        let function = function.project_domain_on_params();
        let build = Build::from_context(&Set::universe(&function.domain_space()));
        call!("isl_ast_build_expr_from_pw_aff", true, (Kept(&build) => Kept, &function => &PwAff) -> AstExpr)
    }
}

fn dims_as_params(set: &Set, names: &[String]) -> Set {
    if names.is_empty() {
        return set.params();
    }
    let params = set.dim(Dim::Param);
    let moved = set.move_dims(Dim::Param, params, Dim::Out, 0, names.len());
    names.iter().enumerate().fold(moved, |set, (at, name)| set.set_dim_name(Dim::Param, params + at, name)).params()
}
